"""What closes at the end of a `with` block, and at the latest when the interpreter exits."""

import abc
import atexit
import os
import weakref
from collections.abc import Iterator
from typing import Self

from . import _core
from ._listeners import log


class Closing(abc.ABC):
    @abc.abstractmethod
    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Members:
    """What must close with its owner, held weakly. Threads may share it, which they cannot a `WeakSet`."""

    def __init__(self) -> None:
        self._references: set[weakref.ref[Closing]] = set()

    def add(self, member: Closing) -> None:
        self._references.add(weakref.ref(member, self._references.discard))

    def clear(self) -> None:
        self._references.clear()

    def __iter__(self) -> Iterator[Closing]:
        return (member for reference in self._references.copy() if (member := reference()) is not None)


# These may have threads that call Python, which must end while it still runs.
open_stores = Members()
os.register_at_fork(after_in_child=open_stores.clear)


@atexit.register
def _close_stores() -> None:
    _core.begin_exit()
    for store in open_stores:
        try:
            store.close()
        except Exception:
            log.exception("a store's last changes were not written")
