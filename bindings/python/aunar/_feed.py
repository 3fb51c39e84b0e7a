import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar

from . import _core
from ._closing import Closing
from ._errors import MisuseError
from ._listeners import Listener
from ._waiting import Meanwhile, in_thread

T = TypeVar("T")

# In seconds. It is how often a store's own `wait` looks for other processes' commits.
_POLL = 0.01


class Feed(Closing, Generic[T]):
    """The news of `Store.follow` or `follow_query`, for `for` or `async for`. It is kept until it is taken.

    While it waits, it takes in other processes' commits. It ends when it or its store is closed, or once nothing refers
    to it. Ctrl-C, a timeout or a cancelled task ends only that wait, and loses nothing.
    """

    def __init__(
        self, refresh: Callable[[], None], start: Callable[[int], _core.Subscription], news_of: Callable[[Any], T]
    ):
        news: deque[T] = deque()
        arrived = threading.Event()

        def hear(shape: Any) -> None:
            news.append(news_of(shape))
            arrived.set()

        self._refresh, self._start, self._news, self._arrived = refresh, start, news, arrived
        self._listener = Listener(hear)
        self._subscription: _core.Subscription | None = None
        self._starting = threading.Lock()
        self._closed = False

    def get(self, timeout: float | None = None) -> T | None:
        """The next news, or None if there is none in time or the feed has ended.

        It raises `MisuseError` rather than wait in a listener or a `with` block, where no news could come.
        """
        deadline = None if timeout is None else time.monotonic() + timeout
        while (news := self._take()) is None and self._wait(None, deadline):
            pass
        return news

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> T:
        if (news := self.get()) is None:
            raise StopIteration
        return news

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> T:
        while (news := self._take()) is None:
            if not await in_thread(self._wait):
                raise StopAsyncIteration
        return news

    def close(self) -> None:
        """Drops the news that was not taken."""
        self._closed = True
        self._listener.mute()
        self._news.clear()
        if self._subscription is not None:
            self._subscription.close()

    def _take(self) -> T | None:
        try:
            return self._news.popleft()
        except IndexError:
            return None

    def _subscribe(self) -> None:
        with self._starting:
            if self._subscription is None:
                self._subscription = self._start(self._listener.number)
        if self._closed:
            self._subscription.close()

    def _look(self) -> None:
        try:
            self._subscribe()
            self._refresh()
        except MisuseError:
            if not self._closed:  # Else another thread has just closed the store.
                raise

    def _wait(self, meanwhile: Meanwhile, deadline: float | None = None) -> bool:
        """Says whether there is news. It takes none, so it can be abandoned."""
        while not self._closed:
            self._arrived.clear()
            self._look()
            if self._news:
                return True
            if deadline is not None and time.monotonic() >= deadline:
                break
            if _core.in_user_code():
                raise MisuseError("a feed cannot be waited for in a listener, a transaction or a batch")
            if meanwhile:
                meanwhile()
            self._arrived.wait(_POLL)
        return False
