"""The ASGI application of one worker."""

import asyncio
import signal
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from fastapi import FastAPI, Response
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException

from silstm.errors import SilstmError
from silstm.serving.chat.llm import Llm
from silstm.serving.chat.protocol import ChatCompletionRequest
from silstm.serving.chat.routes import add_chat
from silstm.serving.metrics import Metrics
from silstm.serving.middleware import REFUSALS, Guard, Shortcut, describe, refuse
from silstm.serving.pages import add_examples, add_pages
from silstm.serving.reload import Models
from silstm.serving.routes import BODIES, add_parsing, add_sessions
from silstm.serving.schemas import Labels
from silstm.serving.sessions.memory_store import MemoryStore
from silstm.serving.sessions.redis_store import RedisStore
from silstm.serving.sessions.service import SessionService
from silstm.serving.sessions.store import Store
from silstm.serving.sessions.thesauri import Indexes
from silstm.serving.settings import Settings

_DESCRIPTION = """Intents and spelling-corrected slots for Chinese task-oriented dialog.

The WebSocket `/v1/stream` takes the bodies of `/v1/parse` as messages, and answers each in order.
"""


def create_app(settings: Settings) -> Guard:
    metrics = Metrics()
    store, models = _open_store(settings, metrics), Models(settings.loading)
    indexes = Indexes(settings.session_ttl, settings.index_bytes)
    llm = Llm(settings.chat, metrics) if settings.chat.llm else None

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with suppress(AttributeError, RuntimeError, ValueError):  # Windows, or not the main thread
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, models.reload)
        tasks = list(map(asyncio.create_task, [models.watch(metrics), store.run(), indexes.run()]))
        yield
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
        if llm:
            await llm.close()

    app = FastAPI(
        title="silstm",
        version="1",
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses=REFUSALS,
        exception_handlers={SilstmError: refuse, HTTPException: refuse},
    )
    service = SessionService(models, store, indexes, metrics)
    add_parsing(app.router, service, settings.fallback_threshold)
    add_sessions(app.router, service)
    add_chat(app.router, models, llm, settings.chat, metrics)
    _add_status(app, service)
    add_examples(app, settings.loading, models)
    add_pages(app)
    app.openapi_schema = describe(app, [*BODIES, ChatCompletionRequest])
    return Guard(Shortcut(app), settings, metrics)


def _open_store(settings: Settings, metrics: Metrics) -> Store:
    if settings.redis:
        return RedisStore(settings.redis, settings.session_ttl)
    return MemoryStore(settings.session_ttl, settings.store_bytes, metrics)


def _add_status(app: FastAPI, service: SessionService) -> None:
    @app.get("/v1/model")
    async def labels() -> Labels:
        """The intents and slots of the model that is serving."""
        model = service.models.current
        return Labels(
            intents=model.nlu.intents,
            slots=model.nlu.slots,
            lists=model.nlu.lists,
            out_of_scope=model.nlu.out_of_scope,
            relevance=model.has_relevance,
        )

    @app.get("/healthz")
    async def readiness() -> dict[str, str]:
        """Whether a live session's turn can be parsed and stored now."""
        await service.store.check()
        return {"status": "ok"}

    @app.get("/metrics", response_class=Response)
    def metrics() -> Response:
        """Prometheus metrics, added up over this server's workers."""
        return Response(service.metrics.render(), media_type=CONTENT_TYPE_LATEST)
