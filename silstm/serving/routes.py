"""The routes that parse."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response, WebSocket
from fastapi.responses import StreamingResponse

from silstm.errors import UsageError
from silstm.serving import rasa, schemas
from silstm.serving.batches import answer_batch
from silstm.serving.microbatch import aside
from silstm.serving.middleware import answer, read, takes
from silstm.serving.rasa import RasaParse, RasaRequest, parse_as_rasa
from silstm.serving.schemas import (
    BatchRequest,
    ParseRequest,
    RelevanceRequest,
    TurnRequest,
    checked_id,
)
from silstm.serving.sessions.service import SessionService
from silstm.serving.stream import Stream
from silstm.types import Intent, Turn

SessionId = Annotated[str, Path(openapi_examples={"car-17": {"value": "car-17"}})]

BODIES = (ParseRequest, TurnRequest, BatchRequest, RelevanceRequest, RasaRequest)


def add_parsing(router: APIRouter, service: SessionService, fallback_threshold: float) -> None:
    models = service.models

    @router.post("/v1/parse", response_model=schemas.SessionTurn, openapi_extra=takes(ParseRequest))
    async def parse(request: Request) -> Response:
        """Parse one turn, and with a `session_id` remember it."""
        parsed = await service.parse(await read(request, ParseRequest))
        return answer(parsed.to_dict())

    @router.post(
        "/v1/explain", response_model=schemas.Explanation, openapi_extra=takes(TurnRequest)
    )
    async def explain(request: Request) -> Response:
        """Why a turn would be parsed as it is, if it were its session's next. Nothing is stored."""
        explanation = await service.explain(await read(request, TurnRequest))
        return answer(explanation.to_dict())

    @router.post(
        "/v1/batch", response_model=list[list[schemas.Turn]], openapi_extra=takes(BatchRequest)
    )
    async def batch(request: Request) -> Response:
        """Parse whole sessions, each a list of texts. None of them is stored."""
        body = await read(request, BatchRequest)
        pieces = answer_batch(models.current.nlu, body.sessions)
        return StreamingResponse(pieces, media_type="application/json")

    @router.post(rasa.PATH, response_model=RasaParse, openapi_extra=takes(RasaRequest))
    async def rasa_parse(request: Request) -> Response:
        """Parse one turn with no memory, and answer as Rasa does."""
        body = await read(request, RasaRequest)
        parsed = await aside(
            lambda: parse_as_rasa(models.current.nlu, body.text, fallback_threshold)
        )
        return Response(parsed, media_type="application/json")

    @router.post(
        "/v1/relevance", response_model=schemas.Relevance, openapi_extra=takes(RelevanceRequest)
    )
    async def relevance(request: Request) -> Response:
        """How much each token speaks for each of a turn's intents.

        Only a DGM model can tell; any other answers 422. `/v1/model` says which this is.
        """
        body, nlu = await read(request, RelevanceRequest), models.current.nlu
        turn: str | Turn = body.text
        if body.intents:
            if len(body.intents) > (most := nlu.spec.max_intents):
                raise UsageError(f"intents: this model finds at most {most} in a turn")
            turn = Turn(body.text, tuple(Intent(name, 1.0) for name in body.intents))
        return answer((await aside(lambda: nlu.relevance(turn)))._asdict())


def add_sessions(router: APIRouter, service: SessionService) -> None:
    @router.get("/v1/sessions/{session_id:path}")
    async def session(session_id: SessionId) -> schemas.SessionSummary:
        """A session's turns, memory and lists. Asking does not keep it from expiring."""
        return await service.summary(checked_id(session_id))

    @router.delete("/v1/sessions/{session_id:path}", status_code=204)
    async def forget(session_id: SessionId) -> None:
        """Forget a session's memory and its thesauri."""
        await service.forget(checked_id(session_id))

    @router.websocket("/v1/stream")
    async def stream(socket: WebSocket) -> None:
        await Stream(socket, service).serve()
