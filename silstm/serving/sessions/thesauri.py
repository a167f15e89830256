"""Sessions' own thesauri: merged for the store, and indexed once for many turns."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any, NamedTuple

import orjson
from cachetools import TTLCache

from silstm.errors import LimitError
from silstm.lexicon import Lexicon
from silstm.runtime import Pipeline
from silstm.serving.microbatch import aside
from silstm.serving.reload import warm
from silstm.serving.settings import MAX_BODY_BYTES, MEGABYTE
from silstm.types import MAX_SESSION_ENTRIES

_CACHE_BYTES = 256 * MEGABYTE
_LARGE = 30_000  # bytes of JSON: about 2,500 names


class Own(NamedTuple):
    """One session's thesauri, ready to parse with. `size` estimates their bytes in memory."""

    digest: str = ""
    lexicon: Lexicon | None = None
    size: int = 0


def merged(stored: bytes, given: Mapping[str, Any]) -> bytes:
    """The stored lists as JSON, with the given ones in place of those of the same names."""
    lists = orjson.loads(stored or b"{}") | given
    thesauri = orjson.dumps(lists, option=orjson.OPT_SORT_KEYS)
    if sum(map(len, lists.values())) > MAX_SESSION_ENTRIES or len(thesauri) > MAX_BODY_BYTES:
        raise LimitError(
            f"a session's own thesauri hold at most {MAX_SESSION_ENTRIES:,} entries and "
            f"{MAX_BODY_BYTES // MEGABYTE} MB; an empty list drops the one of its name"
        )
    return thesauri


class Indexes:
    """Keyed by content, so that no worker can hold a stale one."""

    def __init__(self, ttl: float) -> None:
        self._cache: TTLCache[str, Own] = TTLCache(_CACHE_BYTES, ttl, getsizeof=lambda o: o.size)

    def cached(self, digest: str) -> Own | None:
        return self._cache.get(digest) if digest else Own()

    def drop(self, digest: str) -> None:
        self._cache.pop(digest, None)

    async def of(self, thesauri: bytes, nlu: Pipeline) -> Own:
        digest = sha256(thesauri).hexdigest()[:32] if thesauri else ""
        if own := self.cached(digest):
            return own

        def index() -> Lexicon:
            lexicon = Lexicon.of(orjson.loads(thesauri))
            warm(nlu, lexicon)
            return lexicon

        lexicon = await aside(index, bulk=len(thesauri) > _LARGE)
        size = min(30_000 + 100 * len(thesauri), _CACHE_BYTES // 2)
        own = self._cache[digest] = Own(digest, lexicon, size)
        return own
