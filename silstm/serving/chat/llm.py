"""The operator's LLM: a pool of connections to that one address, and a bound on open requests."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import aiohttp
from fastapi import HTTPException
from yarl import URL

from silstm.serving.metrics import Metrics
from silstm.serving.settings import MEGABYTE, ChatSettings

MOST_REPLY_BYTES = 16 * MEGABYTE  # of a whole answer, or of one event

_CONNECTING = 5  # seconds
# Servers close idle connections after 5 seconds or more, and a request sent just then is lost.
_KEEP_ALIVE = 4  # seconds
_MOST_OPEN_BYTES = 512 * MEGABYTE  # of the open requests' bodies
_FILES_A_REQUEST = 2  # the client's socket and the LLM's
_BUSY = "too many requests are waiting for the LLM; try again later, or raise --llm-requests"

log = logging.getLogger("silstm")


class Llm:
    def __init__(self, settings: ChatSettings, metrics: Metrics) -> None:
        assert settings.llm
        self.timeout = settings.timeout
        self._url = URL(settings.llm)
        self._headers = {"Content-Type": "application/json"}
        if settings.api_key:
            self._headers["Authorization"] = f"Bearer {settings.api_key}"
        self._most = _fit_to_file_limit(settings.open_requests)
        self._open = self._open_bytes = 0
        self._gauge = metrics.llm_requests
        self._client: aiohttp.ClientSession | None = None

    async def close(self) -> None:
        if self._client is not None:
            await self._client.close()

    @asynccontextmanager
    async def ask(self, path: str, body: bytes | None) -> AsyncIterator[aiohttp.ClientResponse]:
        """POST a body, or GET without one. Leaving before the end closes the connection."""
        if self._client is None:  # it has to be made on the running loop
            self._client = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE),
                cookie_jar=aiohttp.DummyCookieJar(),  # one user's cookie must not go with another's
                headers=self._headers,
                timeout=aiohttp.ClientTimeout(connect=_CONNECTING),
            )
        url = (self._url / path).with_query(self._url.query)
        method = "GET" if body is None else "POST"
        with self._place(len(body or b"")):
            async with self._client.request(method, url, data=body, allow_redirects=False) as reply:
                yield reply

    async def models(self) -> bytes | None:
        """Its list of models, if it gives one promptly."""
        with suppress(aiohttp.ClientError, OSError, HTTPException):
            async with asyncio.timeout(_CONNECTING), self.ask("models", None) as reply:
                if reply.status == 200 and reply.content_type == "application/json":
                    return await whole_body(reply)
        return None

    @contextmanager
    def _place(self, size: int) -> Iterator[None]:
        if self._open >= self._most or self._open_bytes + size > _MOST_OPEN_BYTES:
            raise HTTPException(503, _BUSY)
        self._open, self._open_bytes = self._open + 1, self._open_bytes + size
        self._gauge.inc()
        try:
            yield
        finally:
            self._open, self._open_bytes = self._open - 1, self._open_bytes - size
            self._gauge.dec()


def check_size(received: bytes | bytearray) -> None:
    if len(received) > MOST_REPLY_BYTES:
        raise HTTPException(502, f"the LLM's answer is over {MOST_REPLY_BYTES // MEGABYTE} MB")


async def whole_body(reply: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for piece in reply.content.iter_any():
        body += piece
        check_size(body)
    return bytes(body)


def _fit_to_file_limit(requests: int) -> int:
    """Raise the limit on open files, and leave half of it to the clients of local answers."""
    try:
        import resource
    except ImportError:  # Windows has no such limit
        return requests
    wanted = 2 * _FILES_A_REQUEST * requests
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (hard if 0 <= hard < wanted else wanted, hard)
            )
        soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if not 0 <= soft < wanted:
        return requests
    most = soft // (2 * _FILES_A_REQUEST)
    log.warning("Only %d requests can wait for the LLM at once; raise `ulimit -n` for more.", most)
    return most
