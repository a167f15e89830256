"""One request's way to the LLM and back. It ends whole, or with an error in OpenAI's form."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

import aiohttp
import orjson
from fastapi import HTTPException, Response
from starlette.datastructures import Headers
from starlette.types import Receive, Scope, Send

from silstm.serving.chat.llm import Llm, check_size, whole_body
from silstm.serving.chat.protocol import (
    ANSWERED_BY,
    DONE,
    EVENT_STREAM,
    NAME,
    Json,
    error_of,
    event,
)
from silstm.serving.chat.replies import Reply, data_of, error_in, split_events
from silstm.serving.metrics import Outcome

_PASSED_HEADERS = ("Retry-After", "Retry-After-Ms", "X-Request-Id")
_CLIENT_LEFT = 499  # nginx's status for it; only the metrics see it
_LAST_WORDS = 1  # seconds for a client that has stopped reading to take its error
_CUT_OFF = "the LLM's answer was cut off"


class Forwarded(Response):
    """`count` is told how it ended, and `keep` is given a whole answer before the client is."""

    def __init__(
        self,
        llm: Llm,
        body: bytes,
        count: Callable[[Outcome], None],
        keep: Callable[[Json], Awaitable[None]] | None,
    ) -> None:
        super().__init__()
        self._llm, self._body, self._count, self._keep = llm, body, count, keep
        self._headers_to_send = {ANSWERED_BY: "llm"}
        self._outcome: Outcome = "abandoned"
        self._has_started = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._send = send
        # The body has been read, so all that is left to receive is that the client has gone.
        relay, leaving = asyncio.ensure_future(self._relay()), asyncio.ensure_future(receive())
        try:
            await asyncio.wait([relay, leaving], return_when=asyncio.FIRST_COMPLETED)
        finally:
            leaving.cancel()
            relay.cancel()
            self._count(self._outcome)
        with suppress(asyncio.CancelledError):
            await relay
        if not self._has_started:
            await self._write(b"", _CLIENT_LEFT)

    async def _relay(self) -> None:
        try:
            async with (
                asyncio.timeout(self._llm.timeout) as deadline,
                self._llm.ask("chat/completions", self._body) as upstream,
            ):
                given = upstream.headers
                self._headers_to_send |= {h: given[h] for h in _PASSED_HEADERS if h in given}
                if upstream.status == 200 and upstream.content_type == EVENT_STREAM:
                    await self._stream(upstream, deadline)
                else:
                    await self._whole(upstream.status, await whole_body(upstream))
        except HTTPException as error:
            await self._fail(error.status_code, error.detail)
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            await self._fail(502, "the LLM cannot be reached; check --llm")
        except TimeoutError:
            await self._fail(504, f"the LLM did not answer within {self._llm.timeout:g} seconds")
        except (aiohttp.ClientError, OSError):
            await self._fail(502, _CUT_OFF)

    async def _whole(self, status: int, body: bytes) -> None:
        if status == 401:  # it would blame the client's token, and may quote the operator's key
            raise HTTPException(502, "the LLM refused this server's key; check LLM_API_KEY")
        said = error_in(body)
        if status >= 400 and isinstance(said, dict):
            self._outcome = "failed"
            await self._write(body, status)
        elif status != 200 or said:
            words = said["error"]["message"] if isinstance(said, dict) else said or "check --llm"
            self._outcome = "failed"
            message = f"the LLM answered with status {status}: {words:.500}"
            await self._write(_encoded_error(status, message), status if status >= 400 else 502)
        else:
            reply = Reply()
            if not reply.read(body):
                raise HTTPException(502, f"{_CUT_OFF}, or is no chat completion")
            await self._end(reply)
            await self._write(body)

    async def _stream(self, upstream: aiohttp.ClientResponse, deadline: asyncio.Timeout) -> None:
        """Only whole events are passed on, so that an error can follow them."""
        reply, rest, now = Reply(), b"", asyncio.get_running_loop().time
        while True:
            piece = await upstream.content.readany()
            events, rest = split_events(rest + (piece or b"\n\n" * (data_of(rest) == DONE)))
            check_size(rest)
            for data in filter(None, map(data_of, events)):
                deadline.reschedule(now() + self._llm.timeout)
                reply.read(data)
            if (reply.has_ended or reply.has_failed) and self._outcome == "abandoned":
                await self._end(reply)
            if not piece and self._outcome == "abandoned":
                raise HTTPException(502, _CUT_OFF)
            if events or not piece:
                await self._write(b"".join(events), kind=EVENT_STREAM, more=bool(piece))
            if not piece:
                return

    async def _end(self, reply: Reply) -> None:
        self._outcome = "failed" if reply.has_failed else "llm"
        if self._keep and (message := reply.message):
            await self._keep(message)

    async def _fail(self, status: int, message: str) -> None:
        body = _encoded_error(status, message)
        if self._outcome != "abandoned" and self._has_started:
            body = b""  # the answer had ended, and only its connection had not
        else:
            self._outcome = "refused" if status == 503 else "failed"
            body = event(body) if self._has_started else body
        if status == 503:
            self._headers_to_send = {ANSWERED_BY: NAME, "Retry-After": "1"}
        with suppress(TimeoutError):
            async with asyncio.timeout(_LAST_WORDS):
                await self._write(body, status)

    async def _write(
        self, body: bytes, status: int = 200, kind: str = "application/json", more: bool = False
    ) -> None:
        """The first write starts the response."""
        if not self._has_started:
            self._has_started = True
            headers = self._headers_to_send | {"Content-Type": kind}
            # Without the second, nginx holds a stream back.
            headers |= {"X-Accel-Buffering": "no"} if more else {"Content-Length": str(len(body))}
            raw = Headers(headers).raw
            await self._send({"type": "http.response.start", "status": status, "headers": raw})
        await self._send({"type": "http.response.body", "body": body, "more_body": more})


def _encoded_error(status: int, message: str) -> bytes:
    return orjson.dumps(error_of(status, message))
