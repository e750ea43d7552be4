"""Keeps the calls of one turn in the model's order. Frameworks start them all at once."""

import asyncio
import threading
from collections.abc import AsyncIterator, Hashable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field

from ._reply import TabhandError

# A guardrail or a middleware may keep a call from ever coming, and no framework says so.
PATIENCE_SECONDS = 15.0
_KEPT = 1000
_SKIPPED = "not done: an earlier call of this turn has not run. Look at the page, and call this again if it still fits."


@dataclass
class _Call:
    earlier: "_Call | None"
    came: Future[None] = field(default_factory=Future)
    ran: Future[bool] = field(default_factory=Future)


class Order:
    """A call that it expects waits for the one before. Any other runs at once."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._calls: dict[Hashable, _Call] = {}
        self._last: _Call | None = None

    def begin_turn(self) -> None:
        with self._lock:
            self._last = None

    def expect(self, key: Hashable) -> None:
        with self._lock:
            self._calls.pop(key, None)
            self._last = self._calls[key] = _Call(self._last)
            if len(self._calls) > _KEPT:
                del self._calls[next(iter(self._calls))]

    def expect_turn(self, keys: Sequence[Hashable]) -> None:
        """A whole turn, unless another of its calls has told of it."""
        with self._lock:
            if not all(key in self._calls for key in keys):
                self.begin_turn()
                for key in keys:
                    self.expect(key)

    @contextmanager
    def place(self, key: Hashable) -> Iterator[None]:
        with self._entered(key) as earlier:
            if earlier and not (wait([earlier.came], PATIENCE_SECONDS).done and earlier.ran.result()):
                raise _Skipped
            yield

    @asynccontextmanager
    async def place_async(self, key: Hashable) -> AsyncIterator[None]:
        with self._entered(key) as earlier:
            if earlier:
                came, _ = await asyncio.wait([asyncio.wrap_future(earlier.came)], timeout=PATIENCE_SECONDS)
                if not came or not await asyncio.wrap_future(earlier.ran):
                    raise _Skipped
            yield

    @contextmanager
    def _entered(self, key: Hashable) -> Iterator[_Call | None]:
        with self._lock:
            call = self._calls.get(key)
            # A call that is tried again has had its place.
            if call is None or call.came.done():
                call = _Call(None)
            call.came.set_result(None)
            # From now on, a waiter that is cancelled cannot cancel it.
            call.ran.set_running_or_notify_cancel()
        ran = True
        try:
            yield call.earlier
        except _Skipped:
            ran = False
            raise TabhandError("refused", _SKIPPED) from None
        except (asyncio.CancelledError, KeyboardInterrupt):
            ran = False
            raise
        finally:
            call.ran.set_result(ran)


class _Skipped(Exception):
    pass
