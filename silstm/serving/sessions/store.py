"""What a session store does, whether it is in this process or in Redis.

A session is a short *record* of its state, a count of its turns, and its own lists. A record is
written only if it is still the one that was read, so turns apply one at a time with no lock that a
killed worker could leave behind.
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from silstm.errors import SilstmError

Lists = Mapping[str, bytes]  # each slot's entries, as JSON


class StoreUnavailable(SilstmError):
    """The sessions cannot be read or written just now."""


class StoreFull(StoreUnavailable):
    """There is no room for a new session, or for more in one."""


class Stored(NamedTuple):
    record: bytes
    turns: int
    lists: Lists


UNKNOWN = Stored(b"", 0, {})


class Change(NamedTuple):
    session: str
    old: bytes
    new: bytes
    turns: int = 1  # to add to the session's count
    lists: Lists | None = None  # None leaves them as they are


class NotMade(Enum):
    OVERTAKEN = auto()  # the record is no longer the one that was read
    NO_ROOM = auto()


class Store(ABC):
    def __init__(self) -> None:
        self._held: Counter[str] = Counter()

    async def hold(self, session: str) -> None:
        """Keep a session from expiring until it is released."""
        self._held[session] += 1
        await self._renew([session])

    async def release(self, sessions: Collection[str]) -> None:
        """End a hold on each. Their idle time starts now."""
        try:
            await self._renew(sessions)
        finally:
            for session in sessions:
                self._held[session] -= 1
                if not self._held[session]:
                    del self._held[session]

    @abstractmethod
    async def records(self, sessions: Sequence[str]) -> list[bytes]:
        """Each one's record, which is empty for an unknown session."""

    @abstractmethod
    async def whole(self, session: str) -> Stored: ...

    @abstractmethod
    async def swap(self, changes: Sequence[Change]) -> list[int | NotMade]:
        """Make each change whose `old` still holds, restart its idle time, and give its turns."""

    @abstractmethod
    async def forget(self, session: str) -> None: ...

    @abstractmethod
    async def check(self) -> None:
        """Raise `StoreUnavailable` unless a live session's turn could be stored now."""

    @abstractmethod
    async def run(self) -> None:
        """Do the store's upkeep until cancelled, and then close it."""

    @abstractmethod
    async def _renew(self, sessions: Collection[str]) -> None:
        """Restart the idle time of those that exist, if the store can be reached."""
