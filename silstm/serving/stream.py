"""The WebSocket: turns in, parses out, in order."""

from contextlib import suppress
from uuid import uuid4

from fastapi import WebSocket, WebSocketDisconnect

from silstm.errors import SilstmError
from silstm.serving.middleware import status_of
from silstm.serving.schemas import ParseRequest, checked_id, decode, encode
from silstm.serving.sessions.service import SessionService
from silstm.serving.sessions.store import StoreUnavailable

# A gateway may send all its users' turns over one connection, and their sessions must expire.
_MOST_HELD = 100


class Stream:
    """One connection. It holds its own session, and those that its latest messages name."""

    def __init__(self, socket: WebSocket, service: SessionService) -> None:
        self._socket, self._service, self._store = socket, service, service.store
        self._named = socket.query_params.get("session_id")
        self._own = self._named or uuid4().hex
        self._others: dict[str, None] = {}  # the latest comes last

    async def serve(self) -> None:
        try:
            await self._store.hold(self._own)
            await self._socket.accept()
            with suppress(WebSocketDisconnect):
                while (message := await self._socket.receive())["type"] == "websocket.receive":
                    raw = message.get("text") or message.get("bytes") or b""
                    await self._socket.send_text((await self._reply(raw)).decode())
        finally:
            await self._store.release([self._own, *self._others])
            if not self._named:
                with suppress(StoreUnavailable):
                    await self._service.forget(self._own)

    async def _reply(self, raw: str | bytes) -> bytes:
        try:
            request = decode(ParseRequest, raw)
            if request.session_id is None:
                request.session_id = checked_id(self._own)
            else:
                await self._hold(request.session_id)
            return encode((await self._service.parse(request)).to_dict())
        except SilstmError as error:
            return encode({"error": str(error), "status": status_of(error)})

    async def _hold(self, session: str) -> None:
        is_held = session in self._others
        self._others.pop(session, None)
        self._others[session] = None
        if not is_held:
            await self._store.hold(session)
        if len(self._others) > _MOST_HELD:
            oldest = next(iter(self._others))
            del self._others[oldest]
            await self._store.release([oldest])
