"""What closes at the end of a `with` block, and at the latest when the interpreter exits."""

import abc
import atexit
import weakref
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


# These may have threads that call Python, which must end while it still runs.
open_stores: weakref.WeakSet[Closing] = weakref.WeakSet()


@atexit.register
def _close_stores() -> None:
    _core.stop_telling()
    for store in list(open_stores):
        try:
            store.close()
        except OSError:
            log.exception("a store's last changes were not written")
