"""Waits, which the core makes in slices, as they are on a thread and in asyncio."""

import math
import threading
from collections.abc import Callable
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Meanwhile: TypeAlias = Callable[[], None] | None
"""Is called between the slices of a wait, which it can end by raising."""


def milliseconds(timeout: float | None) -> int:
    """None is for ever."""
    return math.ceil(1000 * (1e12 if timeout is None else max(0, min(timeout, 1e12))))


async def in_thread(wait: Callable[[Meanwhile], T]) -> T:
    """Runs `wait` on a thread that ends with it, or a slice after it is cancelled.

    The loop's own pool has few threads, and would be starved by waits that may never end.
    """
    # These take longer to import than all of this package.
    import asyncio
    from concurrent.futures import CancelledError, Future

    outcome: Future[T] = Future()
    abandoned = threading.Event()

    def meanwhile() -> None:
        if abandoned.is_set():
            raise CancelledError

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(wait(meanwhile))
            except BaseException as error:
                outcome.set_exception(error)

    try:
        threading.Thread(target=run, name="aunar wait", daemon=True).start()
        return await asyncio.wrap_future(outcome)
    finally:
        abandoned.set()
