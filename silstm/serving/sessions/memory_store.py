"""Sessions in this process, within a bound on their bytes."""

import asyncio
import sys
import time
import zlib
from collections import OrderedDict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from silstm.serving.metrics import Metrics
from silstm.serving.sessions.store import UNKNOWN, Change, Lists, NotMade, Store, Stored

# Python's own objects and table entries, as measured with tracemalloc and rounded up.
_BYTES_A_SESSION = 350
_BYTES_A_LIST = 200
_BYTES_A_USE = 200  # of a list by a session
# Set aside for every record, so that a full store does not stop a dialog as its state fills.
# It holds four requests of a few arguments each, with defaults.
_RESERVED_A_RECORD = 900


@dataclass(slots=True, eq=False)
class _List:
    """One compressed list, shared by all the sessions that have sent it."""

    packed: bytes
    users: int = 0

    @property
    def size(self) -> int:
        return _BYTES_A_LIST + len(self.packed)


@dataclass(slots=True)
class _Session:
    record: bytes = b""
    turns: int = 0
    lists: tuple[tuple[str, _List], ...] = ()
    expires: float = 0.0


def _size(name: str, record: bytes) -> int:
    return _BYTES_A_SESSION + sys.getsizeof(name) + max(len(record), _RESERVED_A_RECORD)


class MemoryStore(Store):
    """Once it is full it refuses what is new. Only expiry and `forget` remove a session."""

    def __init__(
        self, ttl: float, size: int, metrics: Metrics, clock: Callable[[], float] = time.monotonic
    ) -> None:
        super().__init__()
        self._ttl, self._size, self._metrics, self._clock = ttl, size, metrics, clock
        self._sessions: OrderedDict[str, _Session] = OrderedDict()  # the first expires first
        self._lists: dict[bytes, _List] = {}
        self.used = 0  # bytes
        metrics.watch_store(lambda: len(self._sessions), lambda: self.used)

    async def records(self, sessions: Sequence[str]) -> list[bytes]:
        self._expire()
        return [self._sessions.get(name, UNKNOWN).record for name in sessions]

    async def whole(self, session: str) -> Stored:
        self._expire()
        if (found := self._sessions.get(session)) is None:
            return UNKNOWN
        lists = {slot: zlib.decompress(shared.packed) for slot, shared in found.lists}
        return Stored(found.record, found.turns, lists)

    async def swap(self, changes: Sequence[Change]) -> list[int | NotMade]:
        return list(map(self._make, changes))

    async def forget(self, session: str) -> None:
        self._remove(session)

    async def check(self) -> None:
        """A full store is still healthy: a restart would lose the sessions that fill it."""

    async def run(self) -> None:
        # With no requests to do it, expired contact lists would stay in memory.
        while True:
            await asyncio.sleep(1)
            self._expire()

    async def _renew(self, sessions: Collection[str]) -> None:
        for name in sessions:
            if name in self._sessions:
                self._touch(name)

    async def hold(self, session: str) -> None:
        self._expire()  # or one that is already due would come back to life
        await super().hold(session)

    def _make(self, change: Change) -> int | NotMade:
        name = change.session
        session = self._sessions.get(name) or _Session()
        if session.record != change.old:
            return NotMade.OVERTAKEN
        before, old_lists = self.used, session.lists
        self.used += _size(name, change.new)
        if name in self._sessions:
            self.used -= _size(name, session.record)
        if change.lists is not None:
            self._set_lists(session, self._packed(change.lists))
        if self.used > self._size:
            self._set_lists(session, old_lists)
            self.used = before
            return NotMade.NO_ROOM
        session.record = bytes(memoryview(change.new))  # orjson leaves kilobytes spare in its own
        session.turns += change.turns
        self._sessions[name] = session
        self._touch(name)
        return session.turns

    def _packed(self, lists: Lists) -> tuple[tuple[str, _List], ...]:
        packed = {slot: zlib.compress(entries, 1) for slot, entries in lists.items()}
        return tuple((slot, self._lists.setdefault(p, _List(p))) for slot, p in packed.items())

    def _set_lists(self, session: _Session, lists: tuple[tuple[str, _List], ...]) -> None:
        self.used += _BYTES_A_USE * (len(lists) - len(session.lists))
        for _, shared in lists:
            shared.users += 1
            if shared.users == 1:
                self._lists[shared.packed] = shared
                self.used += shared.size
        for _, shared in session.lists:
            shared.users -= 1
            if shared.users == 0:
                del self._lists[shared.packed]
                self.used -= shared.size
        session.lists = lists

    def _touch(self, name: str) -> None:
        self._sessions[name].expires = self._clock() + self._ttl
        self._sessions.move_to_end(name)

    def _remove(self, name: str) -> None:
        if (session := self._sessions.pop(name, None)) is not None:
            self._set_lists(session, ())
            self.used -= _size(name, session.record)

    def _expire(self) -> None:
        now = self._clock()
        while self._sessions:
            name = next(iter(self._sessions))
            if self._sessions[name].expires > now:
                return
            if name in self._held:
                self._touch(name)
            else:
                self._remove(name)
                self._metrics.expired.inc()
