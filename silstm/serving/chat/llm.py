"""The operator's LLM: a pool of connections to that one address."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import aiohttp
from fastapi import HTTPException
from yarl import URL

from silstm.serving.chat.open_requests import OpenRequests
from silstm.serving.metrics import Metrics
from silstm.serving.settings import MEGABYTE, ChatSettings

MOST_REPLY_BYTES = 16 * MEGABYTE  # of a whole answer, or of one event

_CONNECTING = 5  # seconds
# Servers close idle connections after 5 seconds or more, and a request sent just then is lost.
_KEEP_ALIVE = 4  # seconds


class Llm:
    def __init__(self, settings: ChatSettings, metrics: Metrics) -> None:
        assert settings.llm
        self.timeout = settings.timeout
        self._url = URL(settings.llm)
        self._headers = {"Content-Type": "application/json"}
        if settings.api_key:
            self._headers["Authorization"] = f"Bearer {settings.api_key}"
        self._open = OpenRequests(settings.open_requests, metrics.llm_requests)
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
        with self._open.admit(len(body or b"")):
            async with self._client.request(method, url, data=body, allow_redirects=False) as reply:
                yield reply

    async def models(self) -> bytes | None:
        """Its list of models, if it gives one promptly."""
        with suppress(aiohttp.ClientError, OSError, HTTPException):
            async with asyncio.timeout(_CONNECTING), self.ask("models", None) as reply:
                if reply.status == 200 and reply.content_type == "application/json":
                    return await whole_body(reply)
        return None


def check_size(received: bytes | bytearray) -> None:
    if len(received) > MOST_REPLY_BYTES:
        raise HTTPException(502, f"the LLM's answer is over {MOST_REPLY_BYTES // MEGABYTE} MB")


async def whole_body(reply: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for piece in reply.content.iter_any():
        body += piece
        check_size(body)
    return bytes(body)
