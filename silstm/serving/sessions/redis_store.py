"""Sessions in Redis, shared by workers and machines.

A session is one hash, so that its parts expire together: `record`, `turns`, and `thesauri`, a JSON
object of its lists. A hash that has no `turns` has had one turn, for all that we know.
"""

import asyncio
import logging
from collections.abc import Awaitable, Collection, Sequence
from contextlib import suppress
from typing import Any

from redis.asyncio import BlockingConnectionPool, Redis
from redis.exceptions import OutOfMemoryError, RedisError

from silstm.errors import UsageError
from silstm.serving.sessions.records import join_lists, split_lists
from silstm.serving.sessions.store import (
    UNKNOWN,
    Change,
    NotMade,
    Store,
    Stored,
    StoreFull,
    StoreUnavailable,
)

log = logging.getLogger("silstm")

_PREFIX = "silstm:session:"
_RECORDS = """
local records = {}
for i, key in ipairs(KEYS) do records[i] = redis.call('HGET', key, 'record') or '' end
return records
"""
_SWAP = """
local counts = {}
for i, key in ipairs(KEYS) do
  local old, new, turns, thesauri = unpack(ARGV, 4 * i - 2, 4 * i + 1)
  local stored = redis.call('HMGET', key, 'record', 'turns')
  counts[i] = -1
  if (stored[1] or '') == old then
    counts[i] = (stored[2] or (stored[1] and 1) or 0) + turns
    redis.call('HSET', key, 'record', new, 'turns', counts[i])
    if thesauri ~= '' then redis.call('HSET', key, 'thesauri', thesauri) end
    redis.call('EXPIRE', key, ARGV[1])
  end
end
return counts
"""
_RENEW = "for _, key in ipairs(KEYS) do redis.call('EXPIRE', key, ARGV[1]) end"
# A replica and a full server both answer PING.
_TRY_A_WRITE = "redis.call('SET', KEYS[1], '') redis.call('DEL', KEYS[1])"
_PATIENCE = 2  # seconds
_RENEWALS_A_TTL = 4  # so that a held session outlives a missed one


class RedisStore(Store):
    def __init__(self, url: str, ttl: int) -> None:
        super().__init__()
        try:
            # No retries: a write whose answer was lost would apply its turn twice.
            self._pool = BlockingConnectionPool.from_url(
                url, timeout=_PATIENCE, socket_timeout=_PATIENCE, socket_connect_timeout=_PATIENCE
            )
        except ValueError:
            raise UsageError("--redis takes a URL such as redis://127.0.0.1:6379/0") from None
        self._redis = Redis.from_pool(self._pool)
        self._records, self._swap, self._expire, self._try_a_write = map(
            self._redis.register_script, (_RECORDS, _SWAP, _RENEW, _TRY_A_WRITE)
        )
        self._ttl = ttl
        self._up = True

    async def records(self, sessions: Sequence[str]) -> list[bytes]:
        return list(await self._ask(self._records([_PREFIX + session for session in sessions])))

    async def whole(self, session: str) -> Stored:
        if not (fields := await self._ask(self._redis.hgetall(_PREFIX + session))):
            return UNKNOWN
        lists = split_lists(fields.get(b"thesauri", b"{}"))
        return Stored(fields[b"record"], int(fields.get(b"turns", 1)), lists)

    async def swap(self, changes: Sequence[Change]) -> list[int | NotMade]:
        keys = [_PREFIX + change.session for change in changes]
        values: list[bytes | int] = [self._ttl]
        for _, old, new, turns, lists in changes:
            values += old, new, turns, b"" if lists is None else join_lists(lists)
        counts = await self._write(self._swap(keys, values))
        return [NotMade.OVERTAKEN if count < 0 else count for count in counts]

    async def forget(self, session: str) -> None:
        await self._ask(self._redis.delete(_PREFIX + session))

    async def check(self) -> None:
        await self._write(self._try_a_write(["silstm:health"]))

    async def run(self) -> None:
        try:
            with suppress(StoreUnavailable):  # logged; Redis may simply start later than we do
                await self.check()
                await self._warn_of_eviction()
            while True:
                await asyncio.sleep(min(self._ttl / _RENEWALS_A_TTL, 60))
                await self._renew(self._held)
        finally:
            await self._redis.aclose()

    async def _warn_of_eviction(self) -> None:
        with suppress(RedisError, OSError):  # a hosted Redis may not tell
            memory = await self._redis.info("memory")
            if memory.get("maxmemory") and memory.get("maxmemory_policy") != "noeviction":
                log.warning(
                    "Redis will drop live sessions when it is full; "
                    "set its maxmemory-policy to noeviction."
                )

    async def _renew(self, sessions: Collection[str]) -> None:
        if sessions:
            with suppress(StoreUnavailable):
                await self._ask(self._expire([_PREFIX + s for s in sessions], [self._ttl]))

    async def _write(self, command: Awaitable[Any]) -> Any:
        """Only a write shows that Redis is well again."""
        answer = await self._ask(command)
        if not self._up:
            log.info("Redis answers again.")
            self._up = True
        return answer

    async def _ask(self, command: Awaitable[Any]) -> Any:
        try:
            return await command
        except (RedisError, OSError) as error:
            cause = type(error).__name__  # the message may quote a command, with a user's data
            if self._up:
                log.warning("Redis fails (%s); turns with a session get 503. Check --redis.", cause)
            self._up = False
            if isinstance(error, OutOfMemoryError):
                raise StoreFull("Redis is full; try again later, or raise its maxmemory") from None
            # After a failover the address leads to a new primary, but open connections do not.
            with suppress(RedisError, OSError):
                await self._pool.disconnect(inuse_connections=False)
            raise StoreUnavailable(f"Redis is not available ({cause}); try again") from None
