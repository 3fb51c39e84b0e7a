from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, Self, TypeAlias

from . import _document

_Json: TypeAlias = Any
_Expand: TypeAlias = Literal["after", "before", "both", "none"]
__version__: str

class Token:
    """Stands for what one `Document.read` saw. It follows its list elements when their indexes change."""

class Transaction:
    """The edits of one `with document.change() as tx`, which apply whole or not at all. Each sees those before it.

    Paths are JSON Pointers, in which a list element is an index or its id. An edit that raises has changed nothing, so
    the block may catch it and go on. An edit costs O(log n) for each step of its path and each thing it writes.
    """

    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...
    @property
    def delta(self) -> bytes:
        """What other replicas merge, once the block has ended. A block of `Document.edit` has none."""
    def set(self, where: str | Token, value: _Json, *, typed: bool = False) -> None:
        """Replaces all that is at a path, or only what a token's read saw. Dicts become maps."""
    def __setitem__(self, where: str | Token, value: _Json, /) -> None: ...
    def update(self, token: Token, value: _Json, *, typed: bool = False, keys: Sequence[str] = ()) -> None:
        """Edits what the token's read saw, only where `value` differs. The token then stands for `value`."""
    def update_changes(
        self, token: Token, base: _Json, value: _Json, *, typed: bool = False, keys: Sequence[str] = ()
    ) -> None:
        """The same, only where `value` differs from `base`, which is the part of that read that the program knows."""
    def set_latest(self, path: str, value: _Json) -> None:
        """Sets a value, taken whole, of which concurrent writes show only the latest."""
    def remove(self, path: str) -> None:
        """Removes all that is at and under `path`. Raises `NotFoundError` if there is nothing."""
    def __delitem__(self, path: str, /) -> None: ...
    def increment(self, path: str, amount: int = 1) -> None:
        """Adds to a counter. Concurrent increments add up."""
    def reset(self, path: str) -> None:
        """Takes a counter back to 0, apart from concurrent increments."""
    def add(self, path: str, member: _Json) -> None:
        """Adds a value, taken whole, to a set. It beats a concurrent `discard`."""
    def discard(self, path: str, member: _Json) -> None: ...
    def insert(self, path: str, value: _Json, *, typed: bool = False) -> None:
        """`path` ends in the new element's index, in the id of the element that it goes before, or in `-` to append."""
    def move(self, path: str, to: int | str) -> None:
        """Moves the element at `path` so that its index is `to`. It keeps its id, and the edits made inside it.

        As a path, `to` may be anywhere in a node's tree. It names the array as it is before the move, and ends as for
        `insert`, with the final index.
        """
    def splice(self, path: str, at: int, deleted: int, text: str = "", /) -> None:
        """Deletes `deleted` characters of a text at `at`, and inserts `text` there."""
    def mark(
        self, path: str, start: int, end: int, name: str, value: _Json = True, *, expand: _Expand = "after"
    ) -> None:
        """Gives `text[start:end]` a mark. `expand` says which ends take in what is typed there: "none" for a link."""
    def unmark(self, path: str, start: int, end: int, name: str, *, expand: _Expand = "after") -> None:
        """Takes it away, as a `value` of None does too. Give the `expand` that `mark` was given."""
    def import_json(self, path: str, value: _Json, *, typed: bool = False, keys: Sequence[str] = ()) -> None:
        """Makes `path` equal to `value`, writing only what differs. `keys` say which record of a list is which."""
    def import_json_text(self, path: str, json: str, *, typed: bool = False, keys: Sequence[str] = ()) -> None:
        """The same from JSON text, in less time and memory."""
    def import_changes(
        self, path: str, base: _Json, value: _Json, *, typed: bool = False, keys: Sequence[str] = ()
    ) -> list[str]:
        """Applies what differs from `base`. Returns the paths that stay, as one side removed what the other changed."""
    def patch(self, operations: Sequence[dict[str, _Json]]) -> None:
        """Applies RFC 6902 operations, and `incr`, `splice`, `mark`, `unmark` and `format`."""
    def keep(self, path: str, index: int) -> None:
        """Settles a conflict by keeping the value at `index` in `get`. Raises `NotFoundError` if there is none.

        For a "moved" conflict, it moves the node to that one of the parents.
        """
    def resolve(self, path: str, how: Literal["max", "min", "sum"] | Callable[[list[_Json]], _Json]) -> None:
        """Settles it by a rule, or by what a function makes of the values."""
    def restore(self, path: str) -> None:
        """Settles a removal's conflict by showing the remains again, or an overlap by keeping all of it."""
    def drop(self, path: str) -> None:
        """Settles it by forgetting them, or a "moved" conflict by leaving the node where it stands."""
    def restore_whole(self, path: str) -> None:
        """`restore`, with all that the conflict says it `was`. Raises `NotFoundError` if that is None."""
    def revert(self, path: str, past: _document.Document) -> None:
        """Makes `path` what it was in `past`, an earlier state of this document. Edits not yet seen here will stay."""
    def get(self, path: str, *, typed: bool = False) -> list[_Json]:
        """This and the other reads are as `Document`'s, with the edits so far."""
    def to_json(
        self, path: str = "", *, on_conflict: Literal["mark", "pick", "fail"] = "mark", typed: bool = False
    ) -> _Json: ...
    def __getitem__(self, path: str, /) -> _Json: ...
    def __contains__(self, path: str, /) -> bool: ...
    def size(self, path: str) -> int: ...
    def spans(self, path: str) -> list[dict[str, _Json]]: ...

class Handle:
    """A text, a list or a map, from `Document.handle`.

    Each edit does what the same edit of `Transaction` does at `path`, and is quicker. It joins the transaction that its
    thread has open on the document, or else is one of its own, as by `Document.edit`. Threads may share it as they may
    its document.
    """

    @property
    def path(self) -> str:
        """It names list elements and tree nodes by their ids, so it follows them wherever they move."""
    def splice(self, at: int, deleted: int, text: str = "", /) -> None:
        """Of a text: deletes `deleted` characters at `at`, and inserts `text` there."""
    def set(self, key: str, value: _Json, /, *, typed: bool = False) -> None:
        """Of a map. A key is taken as it is: it needs no escapes, and one of digits is no index."""
    def remove(self, key: str | int, /) -> None:
        """Removes a map's key, or the element or node at an index. Raises `NotFoundError` if there is none."""
    def insert(self, index: int, value: _Json, /, *, typed: bool = False) -> None:
        """Of a list, a tree, or the `children` of a node."""
    def move(self, list: Handle, index: int, /) -> None:
        """Of an element or a node: moves it so that it has this index in `list`, its own or one of its tree's."""

def merge_file(base: bytes, ours: bytes, theirs: bytes, keys: Sequence[str], /) -> tuple[bytes, int]: ...

# The plain types are values with no storage or network. Each edit changes the value, and returns a delta of its type.
# Their costs and errors are those of their C++ namesakes.

def random_writer() -> int:
    """Names one history of edits. Two replicas must never write as the same writer."""

class _Lattice:
    def join(self, other: Self) -> None:
        """Takes in a delta or a whole state, in any order and any number of times."""
    def __or__(self, other: Self, /) -> Self:
        """The join, as a new value."""
    def __ior__(self, other: Self, /) -> Self: ...
    def difference(self, known: Self) -> Self:
        """What `known` lacks of this."""
    def encode(self) -> bytes:
        """Equal values give equal bytes, which C++ reads with `aunar::JsonValue` for the elements."""
    @classmethod
    def decode(cls, data: bytes) -> Self:
        """Raises `DamagedError`, `NewerFormatError`, or `WrongKindError` for another type's bytes."""

class _Collection(_Lattice):
    def __contains__(self, element: _Json, /) -> bool: ...
    def __iter__(self) -> Iterator[_Json]: ...
    def __len__(self) -> int:
        """O(n)."""

class _Counter(_Lattice):
    @property
    def value(self) -> int: ...
    def increment(self, writer: int, amount: int = 1) -> Self: ...

class GCounter(_Counter):
    """A counter that only grows."""

class PNCounter(_Counter):
    """An up-down counter, which can go below zero."""

    def decrement(self, writer: int, amount: int = 1) -> Self: ...

class BoundedCounter(_Counter):
    """A counter that never goes below zero. An increment gives its writer the right to decrement as much."""

    def rights(self, writer: int) -> int: ...
    def decrement(self, writer: int, amount: int = 1) -> Self:
        """Raises `LimitError` if `amount` is more than the writer's rights, as `transfer` does."""
    def transfer(self, writer: int, to: int, amount: int) -> Self: ...

class GSet(_Collection):
    """A set that only grows."""

    def add(self, element: _Json) -> Self: ...

class TwoPhaseSet(_Collection):
    """A set whose removals are for good."""

    def add(self, element: _Json) -> tuple[Self, bool]:
        """Also says whether the add had an effect."""
    def remove(self, element: _Json) -> Self: ...
    def was_removed(self, element: _Json) -> bool: ...

class ORSet(_Collection):
    """A set in which an add beats a concurrent removal, and removals leave nothing behind."""

    def add(self, writer: int, element: _Json) -> Self: ...
    def remove(self, writer: int, element: _Json) -> Self: ...
    def clear(self, writer: int) -> Self: ...

class LWWRegister(_Lattice):
    """Of concurrent writes the latest stays, and the others are lost without notice."""

    @property
    def value(self) -> _Json:
        """None until the first write, when `stamp` is 0."""
    @property
    def stamp(self) -> int: ...
    def set(self, writer: int, value: _Json, now: int) -> Self:
        """`now` is in any unit that all replicas share."""

class MVRegister(_Lattice):
    """A write replaces the values that it has seen, so concurrent writes are all kept."""

    @property
    def values(self) -> list[_Json]: ...
    def set(self, writer: int, value: _Json) -> Self: ...
    def clear(self, writer: int) -> Self: ...

class _Flag(_Lattice):
    @property
    def enabled(self) -> bool: ...
    def __bool__(self) -> bool: ...
    def enable(self, writer: int) -> Self: ...
    def disable(self, writer: int) -> Self: ...

class EnableWinsFlag(_Flag):
    """A switch whose `enable` beats a concurrent `disable`."""

class DisableWinsFlag(_Flag):
    """A switch whose `disable` beats a concurrent `enable`."""

class _Map(_Collection):
    def __getitem__(self, key: _Json, /) -> list[_Json]:
        """Empty if the key is absent."""
    def remove(self, writer: int, key: _Json) -> Self:
        """Takes away only what this replica has seen under the key."""
    def clear(self, writer: int) -> Self: ...

class ORSetMap(_Map):
    """An `ORSet` for each key."""

    def add(self, writer: int, key: _Json, element: _Json) -> Self: ...
    def discard(self, writer: int, key: _Json, element: _Json) -> Self: ...

class MVRegisterMap(_Map):
    """An `MVRegister` for each key."""

    def set(self, writer: int, key: _Json, value: _Json) -> Self: ...

# The rest is for the package's own use.

_Shape: TypeAlias = dict[str, Any]

def begin_exit() -> None: ...
def template(value: _Json, typed: bool, /) -> bytes: ...
def change(document: Document, undo: str, /) -> Transaction: ...
def edit(document: Document, undo: str, /) -> Transaction: ...
def handle(document: Document, path: str, owner: object, /) -> Handle: ...

class Subscription:
    def close(self) -> None: ...

class History:
    def close(self) -> None: ...
    def log(self, path: str, limit: int, /) -> list[_Shape]: ...
    def at(self, when: str, /) -> Document: ...
    def diff(self, start: str, end: str = ..., /) -> list[_Shape]: ...

class Document:
    def __init__(self, state: bytes = ..., /) -> None: ...
    def close(self) -> None: ...
    def merge(self, delta: bytes, /) -> bool: ...
    def get(self, path: str, typed: bool, /) -> list[_Json]: ...
    def read(self, path: str, typed: bool, /) -> tuple[list[_Shape], Token]: ...
    def read_json(self, path: str, on_conflict: str, /) -> tuple[_Json, Token]: ...
    def to_json(self, path: str, on_conflict: str, typed: bool, /) -> _Json: ...
    def to_json_text(self, path: str, on_conflict: str, typed: bool, indent: int, /) -> str: ...
    def size(self, path: str, /) -> int: ...
    def spans(self, path: str, /) -> list[_Shape]: ...
    def element_id(self, path: str, /) -> str: ...
    def conflicts(self, path: str, typed: bool, /) -> list[_Shape]: ...
    def blame(self, path: str, /) -> list[_Shape]: ...
    def set_author(self, name: str, /) -> None: ...
    def own_sides(self, conflict: _Shape, /) -> list[int]: ...
    def history(self) -> History: ...
    def checkpoint(self, label: str, /) -> int: ...
    def remove_checkpoint(self, label: str, /) -> None: ...
    def revert(self, path: str, to: str, /) -> bytes: ...
    def cursor(self, path: str, index: int, stick: str, /) -> bytes: ...
    def locate(self, cursor: bytes, /) -> _Shape | None: ...
    def subscribe(self, path: str, listener: int, /) -> Subscription: ...
    def enable_undo(self, steps: int, size: int, /) -> None: ...
    def undo(self) -> bytes: ...
    def redo(self) -> bytes: ...
    def can_undo(self) -> bool: ...
    def can_redo(self) -> bool: ...
    def save(self) -> bytes: ...
    def version(self) -> bytes: ...
    def difference(self, version: bytes, /) -> bytes: ...
    def digest(self) -> str: ...

class LinkOptions:
    def __init__(
        self,
        token: str,
        ca: bytes,
        key: bytes,
        documents: _Json,
        prefix: str,
        timeout_ms: int,
        poll_ms: int | None,
        listener: int,
        /,
    ) -> None: ...

class Link:
    def close(self) -> None: ...
    def status(self) -> _Shape: ...
    def wait(self, timeout_ms: int, /) -> bool: ...
    def history(self, document: str, timeout_ms: int, /) -> History: ...
    def set_presence(self, document: str, value: _Json, /) -> None: ...
    def presence(self, document: str, /) -> list[_Shape]: ...

class Store:
    def __init__(
        self, file: bytes, create: bool, read_only: bool, background: bool, author: str, on_error: int, /
    ) -> None: ...
    def close(self) -> None: ...
    def flush(self) -> None: ...
    def refresh(self) -> None: ...
    def backup(self, file: bytes, /) -> None: ...
    def keep_history(self, keep: str, prefix: str, /) -> None: ...
    def history_policies(self) -> dict[str, str]: ...
    def documents(self) -> list[str]: ...
    def document(self, name: str, /) -> Document: ...
    def connect(self, target: bytes, options: LinkOptions, /) -> Link: ...
    def sync_once(self, target: bytes, options: LinkOptions, /) -> _Shape: ...
