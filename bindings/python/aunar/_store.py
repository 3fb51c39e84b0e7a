import os
from datetime import timedelta

from . import _core
from ._closing import Closing, Members, open_stores
from ._document import Document, History, Subscription
from ._errors import InvalidInputError, error_of
from ._listeners import Listener, log
from ._times import age_text

FilePath = str | os.PathLike[str]


def system_name(path: FilePath) -> bytes:
    name = os.fsencode(path)
    if b"\0" in name:
        raise InvalidInputError("a file's name cannot hold a NUL")
    return name


class StoredDocument(Document):
    def __init__(self, store: "Store", name: str) -> None:
        self._core = store._core.document(name)
        self._subscriptions = set()
        self._keeper = store._subscriptions
        self._store = store
        store._members.add(self)

    def history(self) -> History:
        history = super().history()
        self._store._members.add(history)
        return history


class Store(Closing):
    """Named documents in one SQLite file, which any number of threads and processes use at once.

    A change is on disk when its block ends. With `background` it is written soon, and at the latest by `flush` or
    `close`. Any call can raise `InputOutputError` or `DamagedError` for the file, and other threads run while it waits.
    With an `author`, its writes carry that name and their minute.
    """

    def __init__(
        self,
        path: FilePath,
        *,
        create: bool = True,
        read_only: bool = False,
        background: bool = False,
        author: str | None = None,
    ):
        self._errors = Listener(lambda shape: log.error("a store's background work failed: %s", error_of(shape)))
        self._core = _core.Store(system_name(path), create, read_only, background, author or "", self._errors.number)
        self._unflushed = background
        self._members = Members()
        self._subscriptions: set[Subscription] = set()
        self._links: set[Closing] = set()
        open_stores.add(self)

    def document(self, name: str = "main") -> Document:
        """Any name can be opened, and reads as empty until it is written. Its first use loads it, in O(size)."""
        return StoredDocument(self, name)

    def documents(self) -> list[str]:
        """The names of the documents that are not empty, sorted."""
        return self._core.documents()

    def keep_history(self, keep: str | timedelta, prefix: str = "") -> None:
        """Sets for how long the documents with this prefix keep their past: "off", "forever", or an age such as "90d".

        The longest prefix decides. The policy is in the file, which release 1.0 then cannot open.
        """
        self._core.keep_history(age_text(keep) if isinstance(keep, timedelta) else keep, prefix)

    def history_policies(self) -> dict[str, str]:
        """Each prefix that has a policy, and its `keep`."""
        return self._core.history_policies()

    def flush(self) -> None:
        """Returns once every change so far is on disk."""
        self._core.flush()

    def refresh(self) -> None:
        """Calls the listeners that other processes' commits concern. With `background` or a link, that is automatic."""
        self._core.refresh()

    def backup(self, path: FilePath) -> None:
        """Writes a copy of the store as of one moment, whole or not at all, while others go on writing.

        It replaces only an empty file, or a backup that is not open and was never written to.
        """
        self._core.backup(system_name(path))

    def close(self) -> None:
        """Closes its links, documents and histories. If its last changes cannot be saved, it raises and stays open."""
        for link in list(self._links):
            link.close()
        if self._unflushed:
            self.flush()
            self._unflushed = False
        for member in self._members:
            member.close()
        self._core.close()
