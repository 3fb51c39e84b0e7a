"""The core knows a listener only by a number, so that it holds no Python object and the collector sees every cycle."""

import inspect
import itertools
import logging
import weakref
from collections.abc import Callable
from typing import Any, TypeAlias

OnError: TypeAlias = Callable[[Exception], object] | None

log = logging.getLogger("aunar")
_numbers = itertools.count(1)
_listeners: "weakref.WeakValueDictionary[int, Listener]" = weakref.WeakValueDictionary()


class Listener:
    """It hears its news until it is muted, or nothing refers to it. What it raises goes to `on_error`, or the log."""

    def __init__(self, hear: Callable[[Any], object], on_error: OnError = None) -> None:
        self.hear = hear
        self.on_error = on_error
        self.number = next(_numbers)
        _listeners[self.number] = self

    def mute(self) -> None:
        _listeners.pop(self.number, None)


def expect_listener(listener: object) -> None:
    if not callable(listener) or inspect.iscoroutinefunction(listener):
        raise TypeError("a listener must be a function, and not an async one")


def tell(number: int, news: object) -> object:
    """Returns what the listener did, or None."""
    if listener := _listeners.get(number):
        try:
            try:
                return listener.hear(news)
            except Exception as error:
                if listener.on_error is None:
                    raise
                listener.on_error(error)
        except (Exception, SystemExit):
            log.exception("a listener raised an error")
    return None
