from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, Literal, TypeVar, cast

from ._closing import Closing
from ._document import Subscription

if TYPE_CHECKING:
    from ._core import _Lattice
    from ._store import Store

Plain = TypeVar("Plain", bound="_Lattice")


class StoredValue(Closing, Generic[Plain]):
    """A value of a plain type that a store keeps and syncs under a name, from `Store.value`. Threads may share it."""

    def __init__(self, store: "Store", name: str, kind: type[Plain]) -> None:
        if not isinstance(kind, type) or "_stored_in" not in vars(kind):
            raise TypeError("a stored value is of one of the plain types, such as aunar.PNCounter")
        self._core = kind._stored_in(store._core, name)
        self._kind = kind
        self._store = store
        self._subscriptions: set[Subscription] = set()
        store._members.add(self)

    def get(self) -> Plain:
        """A copy of the value. O(size)."""
        return cast(Plain, self._core.get())

    def change(self, mutate: Callable[[Plain, int], Plain]) -> Plain:
        """Calls `mutate(value, me)`, which edits the value as the writer `me`, and returns the delta that that gives.

        After several edits it must return the join of their deltas. The delta is stored and returned. If it raises,
        nothing has changed. `value` is only lent, and other writers wait meanwhile.
        """

        def checked(value: Plain, me: int) -> Plain:
            if not isinstance(delta := mutate(value, me), self._kind):
                raise TypeError(f"a change must return its delta, a {self._kind.__name__}, not {type(delta).__name__}")
            return delta

        return cast(Plain, self._core.change(checked))

    def merge(self, other: Plain) -> None:
        """Joins a delta or a whole state."""

        def join(value: Plain, _: int) -> Plain:
            news = other.difference(value)
            value.join(news)
            return news

        if not isinstance(other, self._kind):
            raise TypeError(f"a {self._kind.__name__} cannot merge a {type(other).__name__}")
        self.change(join)

    def subscribe(self, listener: Callable[[Literal["local", "remote"]], object]) -> Subscription:
        """Calls `listener` with the origin whenever the value may have changed, as `Document.subscribe` does."""
        keepers = self._subscriptions, self._store._subscriptions
        return Subscription.__new__(Subscription)._begin(
            self, self._core.subscribe, lambda origin: origin, listener, self._store._on_error, *keepers
        )

    def close(self) -> None:
        """Ends its subscriptions and frees it now."""
        for subscription in list(self._subscriptions):
            subscription.close()
        self._core.close()
