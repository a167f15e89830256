"""Sessions' own thesauri: merged for the store, and indexed once for many turns."""

import asyncio
from typing import Any, NamedTuple

import orjson
from cachetools import TTLCache

from silstm.errors import LimitError
from silstm.lexicon import Lexicon
from silstm.runtime import Pipeline
from silstm.serving.microbatch import aside
from silstm.serving.reload import warm
from silstm.serving.sessions.records import digest_of, encode_lists
from silstm.serving.sessions.store import Lists
from silstm.serving.settings import MAX_BODY_BYTES, MEGABYTE
from silstm.types import MAX_SESSION_ENTRIES

_LARGE = 30_000  # bytes of JSON: about 2,500 names
# An index's bytes in memory, measured on lists of names and rounded up.
_BYTES_AN_INDEX = 30_000
_BYTES_A_JSON_BYTE = 110


class Own(NamedTuple):
    """One session's thesauri, ready to parse with. `size` estimates their bytes in memory."""

    digest: str
    lexicon: Lexicon | None
    counts: dict[str, int]
    size: int


_NONE = Own("", None, {}, 0)


def count_entries(lists: Lists) -> dict[str, int]:
    return {slot: len(orjson.loads(entries)) for slot, entries in lists.items()}


def _length(lists: Lists) -> int:
    return sum(map(len, lists.values()))


def merged(stored: Lists, given: dict[str, list[Any]]) -> Lists:
    """The stored lists, with the given ones in place of those of the same names."""
    lists = {**{slot: stored[slot] for slot in stored if slot not in given}, **encode_lists(given)}
    if sum(count_entries(lists).values()) > MAX_SESSION_ENTRIES or _length(lists) > MAX_BODY_BYTES:
        raise LimitError(
            f"a session's own thesauri hold at most {MAX_SESSION_ENTRIES:,} entries and "
            f"{MAX_BODY_BYTES // MEGABYTE} MB; an empty list drops the one of its name"
        )
    return lists


class Indexes:
    """Keyed by content, so that no worker can hold a stale one. A dropped one is built again."""

    def __init__(self, ttl: float, size: int) -> None:
        self._cache: TTLCache[str, Own] = TTLCache(size, ttl, getsizeof=lambda own: own.size)
        self._size = size

    def cached(self, digest: str) -> Own | None:
        return self._cache.get(digest) if digest else _NONE

    def drop(self, digest: str) -> None:
        self._cache.pop(digest, None)

    async def run(self) -> None:
        """With no new list to push them out, expired contacts would stay in memory."""
        while True:
            await asyncio.sleep(1)
            self._cache.expire()

    async def of(self, lists: Lists, nlu: Pipeline) -> Own:
        digest = digest_of(lists)
        if own := self.cached(digest):
            return own

        def index() -> Lexicon:
            lexicon = Lexicon.of({slot: orjson.loads(entries) for slot, entries in lists.items()})
            warm(nlu, lexicon)
            return lexicon

        lexicon = await aside(index, bulk=_length(lists) > _LARGE)
        size = min(_BYTES_AN_INDEX + _BYTES_A_JSON_BYTE * _length(lists), self._size)
        own = self._cache[digest] = Own(digest, lexicon, count_entries(lists), size)
        return own
