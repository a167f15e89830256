"""The routes that parse."""

from contextlib import suppress
from typing import Any
from uuid import uuid4

from fastapi import APIRouter, Request, Response, WebSocket, WebSocketDisconnect
from fastapi.responses import StreamingResponse

from silstm.errors import SilstmError, UsageError
from silstm.serving import schemas
from silstm.serving.batches import answer_batch
from silstm.serving.microbatch import aside
from silstm.serving.middleware import answer, read, status_of, takes
from silstm.serving.rasa import RasaParse, RasaRequest, parse_as_rasa
from silstm.serving.schemas import BatchRequest, ParseRequest, RelevanceRequest, checked_id
from silstm.serving.sessions.service import SessionService
from silstm.serving.sessions.store import StoreUnavailable
from silstm.types import Intent, Turn

BODIES = (ParseRequest, BatchRequest, RelevanceRequest, RasaRequest)


def add_parsing(router: APIRouter, service: SessionService) -> None:
    models = service.models

    @router.post("/v1/parse", response_model=schemas.Turn, openapi_extra=takes(ParseRequest))
    async def parse(request: Request) -> Response:
        """Parse one turn, and with a `session_id` remember it."""
        turn = await service.parse(await read(request, ParseRequest))
        return answer(turn.to_dict())

    @router.post(
        "/v1/batch", response_model=list[list[schemas.Turn]], openapi_extra=takes(BatchRequest)
    )
    async def batch(request: Request) -> Response:
        """Parse whole sessions, each a list of texts. None of them is stored."""
        body = await read(request, BatchRequest)
        pieces = answer_batch(models.current.nlu, body.sessions)
        return StreamingResponse(pieces, media_type="application/json")

    @router.post("/model/parse", response_model=RasaParse, openapi_extra=takes(RasaRequest))
    async def rasa_parse(request: Request) -> Response:
        """Parse one turn with no memory, and answer as Rasa does."""
        body = await read(request, RasaRequest)
        parsed = await aside(lambda: parse_as_rasa(models.current.nlu, body.text))
        return answer(parsed.model_dump())

    @router.post(
        "/v1/relevance", response_model=schemas.Relevance, openapi_extra=takes(RelevanceRequest)
    )
    async def relevance(request: Request) -> Response:
        """How much each token speaks for each of a turn's intents. DGM models only."""
        body, nlu = await read(request, RelevanceRequest), models.current.nlu
        if len(body.intents) > (most := nlu.spec.max_intents):
            raise UsageError(f"intents: this model finds at most {most} in a turn")
        turn = Turn(body.text, tuple(Intent(name, 1.0) for name in body.intents))
        return answer((await aside(lambda: nlu.relevance(turn)))._asdict())


def add_sessions(router: APIRouter, service: SessionService) -> None:
    @router.get("/v1/sessions/{session_id:path}")
    async def memory(session_id: str) -> dict[str, Any]:
        """A session's memory cell, as the library's `session.state`."""
        return await service.state(checked_id(session_id))

    @router.delete("/v1/sessions/{session_id:path}", status_code=204)
    async def forget(session_id: str) -> None:
        """Forget a session's memory and its thesauri."""
        await service.forget(checked_id(session_id))

    @router.websocket("/v1/stream")
    async def stream(socket: WebSocket) -> None:
        await socket.accept()
        named = socket.query_params.get("session_id")
        default = named or uuid4().hex
        try:
            with suppress(WebSocketDisconnect):
                while (message := await socket.receive())["type"] == "websocket.receive":
                    raw = message.get("text") or message.get("bytes") or b""
                    await socket.send_text((await reply(raw, default)).decode())
        finally:
            if not named:
                with suppress(StoreUnavailable):
                    await service.forget(default)

    async def reply(raw: str | bytes, default: str) -> bytes:
        try:
            request = schemas.decode(ParseRequest, raw)
            request.session_id = request.session_id or checked_id(default)
            return schemas.encode((await service.parse(request)).to_dict())
        except SilstmError as error:
            return schemas.encode({"error": str(error), "status": status_of(error)})
