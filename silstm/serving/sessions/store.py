"""Where sessions are kept: in this process, or in Redis.

A session is a short *record* of its memory, and its own thesauri as JSON. Both are empty for an
unknown session. A record is written only if it is still the one that was read, so turns apply one
at a time with no lock that a killed worker could leave behind.
"""

import logging
from collections.abc import Awaitable, Sequence
from typing import Any, NamedTuple, Protocol

from cachetools import TTLCache
from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import RedisError

from silstm.errors import SilstmError, UsageError
from silstm.serving.settings import MEGABYTE, Settings

log = logging.getLogger("silstm")


class StoreUnavailable(SilstmError):
    """The sessions cannot be reached just now."""


class Change(NamedTuple):
    session: str
    old: bytes
    new: bytes
    thesauri: bytes = b""  # empty leaves them as they are


class Store(Protocol):
    async def records(self, sessions: Sequence[str]) -> list[bytes]: ...

    async def whole(self, session: str) -> tuple[bytes, bytes]:
        """A record, with the thesauri that belong to it."""

    async def swap(self, changes: Sequence[Change]) -> list[bool]:
        """Make each change whose `old` still holds, restart its idle time, and say which did."""

    async def forget(self, session: str) -> None: ...

    async def check(self) -> None: ...

    async def close(self) -> None: ...


_UNKNOWN = b"", b""
_BYTES_A_SESSION = 640  # the id, and the cache's own objects


class MemoryStore:
    """Once it is full, the sessions that have been idle for longest make room."""

    def __init__(self, ttl: float, size: int) -> None:
        self._sessions: TTLCache[str, tuple[bytes, bytes]] = TTLCache(
            size, ttl, getsizeof=lambda session: _BYTES_A_SESSION + len(session[1])
        )

    async def records(self, sessions: Sequence[str]) -> list[bytes]:
        return [self._get(session)[0] for session in sessions]

    async def whole(self, session: str) -> tuple[bytes, bytes]:
        return self._get(session)

    async def swap(self, changes: Sequence[Change]) -> list[bool]:
        made = []
        for session, old, new, thesauri in changes:
            record, kept = self._get(session)
            if record == old:
                self._sessions[session] = new, thesauri or kept
            made.append(record == old)
        return made

    async def forget(self, session: str) -> None:
        self._sessions.pop(session, None)

    async def check(self) -> None:
        pass

    async def close(self) -> None:
        pass

    def _get(self, session: str) -> tuple[bytes, bytes]:
        try:
            return self._sessions[session]
        except KeyError:
            return _UNKNOWN


# A session is one hash, so that Redis expires or evicts its parts together.
_PREFIX = "silstm:session:"
_RECORDS = """
local records = {}
for i, key in ipairs(KEYS) do records[i] = redis.call('HGET', key, 'record') or '' end
return records
"""
_SWAP = """
local made = {}
for i, key in ipairs(KEYS) do
  local old, new, thesauri = ARGV[3 * i - 1], ARGV[3 * i], ARGV[3 * i + 1]
  made[i] = 0
  if (redis.call('HGET', key, 'record') or '') == old then
    redis.call('HSET', key, 'record', new)
    if thesauri ~= '' then redis.call('HSET', key, 'thesauri', thesauri) end
    redis.call('EXPIRE', key, ARGV[1])
    made[i] = 1
  end
end
return made
"""
_PATIENCE = 2  # seconds


class RedisStore:
    def __init__(self, url: str, ttl: int) -> None:
        try:
            # No retries: a write whose answer was lost would apply its turn twice.
            pool = BlockingConnectionPool.from_url(
                url, timeout=_PATIENCE, socket_timeout=_PATIENCE, socket_connect_timeout=_PATIENCE
            )
        except ValueError:
            raise UsageError("--redis takes a URL such as redis://127.0.0.1:6379/0") from None
        self._redis = Redis.from_pool(pool)
        self._records = self._redis.register_script(_RECORDS)
        self._swap = self._redis.register_script(_SWAP)
        self._ttl = ttl
        self._up = True

    async def records(self, sessions: Sequence[str]) -> list[bytes]:
        return list(await self._ask(self._records([_PREFIX + session for session in sessions])))

    async def whole(self, session: str) -> tuple[bytes, bytes]:
        fields = await self._ask(self._redis.hgetall(_PREFIX + session))
        return fields.get(b"record", b""), fields.get(b"thesauri", b"")

    async def swap(self, changes: Sequence[Change]) -> list[bool]:
        keys = [_PREFIX + change.session for change in changes]
        values = [value for change in changes for value in change[1:]]
        return list(map(bool, await self._ask(self._swap(keys, [self._ttl, *values]))))

    async def forget(self, session: str) -> None:
        await self._ask(self._redis.delete(_PREFIX + session))

    async def check(self) -> None:
        await self._ask(self._redis.ping())

    async def close(self) -> None:
        await self._redis.aclose()

    async def _ask(self, command: Awaitable[Any]) -> Any:
        try:
            answer = await command
        except (RedisError, OSError) as error:
            cause = type(error).__name__  # the message may quote a command, with a user's data
            if self._up:
                log.warning("Redis fails (%s); turns with a session get 503. Check --redis.", cause)
            self._up = False
            raise StoreUnavailable(f"Redis is not available ({cause}); try again") from None
        if not self._up:
            log.info("Redis answers again.")
            self._up = True
        return answer


def open_store(settings: Settings) -> Store:
    if settings.redis:
        return RedisStore(settings.redis, settings.session_ttl)
    return MemoryStore(settings.session_ttl, settings.session_memory * MEGABYTE)
