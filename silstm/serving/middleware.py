"""What a request passes on its way to a route: access checks, metrics, and reading its body."""

import logging
import traceback
from collections.abc import Sequence
from functools import lru_cache
from hmac import compare_digest
from time import perf_counter
from typing import Any
from urllib.parse import urlsplit

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema
from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from silstm.errors import SilstmError
from silstm.serving import rasa
from silstm.serving.chat import protocol
from silstm.serving.metrics import Metrics
from silstm.serving.schemas import Body, Refusal, decode, encode
from silstm.serving.sessions.store import StoreUnavailable
from silstm.serving.settings import MAX_BODY_BYTES, MEGABYTE, Settings, is_loopback

# A browser loads these before it can be given the token, and a load balancer has none.
_PUBLIC = ("/", "/docs", "/openapi.json", "/healthz")
_PUBLIC_FOLDER = "/static/"
_MOST_UNCHECKED_BYTES = 128 * 1024  # of a body whose sender has shown no token yet

log = logging.getLogger("silstm")


@lru_cache(maxsize=64)
def _name_in(address: bytes) -> str:
    """The host's name in a Host or an Origin header."""
    try:
        return urlsplit("//" + address.decode().split("://")[-1]).hostname or ""
    except ValueError:
        return ""


_is_loopback = lru_cache(maxsize=64)(is_loopback)


def _is_rasas(scope: Scope) -> bool:
    return scope.get("method") == "POST" and scope["path"] == rasa.PATH


class _HasToken(BaseModel):
    token: str = Field(coerce_numbers_to_str=True)  # as an unquoted one in endpoints.yml arrives


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self.app = app
        self._metrics = metrics
        self._on_loopback = is_loopback(settings.host)
        self._allowed = {_name_in(name.encode()) for name in settings.allowed_hosts} - {""}
        self._token = (settings.token or "").encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        start, status = perf_counter(), 500

        async def noting_status(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            refusal = self._refusal(scope)
            if refusal and refusal.status_code == 401 and _is_rasas(scope):
                refusal, receive = await self._admit_by_body(Request(scope, receive), refusal)
            if refusal and scope["type"] == "websocket":
                await send({"type": "websocket.close"})
            else:
                await (refusal or self.app)(scope, receive, noting_status)
        except Exception as error:
            # An exception's message may quote what a user said, so only its place is logged.
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("A request failed with %s:\n%s", type(error).__name__, frames)
        if scope["type"] == "http":
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.time_request(route, status, perf_counter() - start)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b""), headers.get(b"origin")
        # A page of another site reaches loopback by having its own name resolve to it.
        name = _name_in(host)
        if self._on_loopback and not _is_loopback(name) and name not in self._allowed:
            message = "this server answers to localhost; add other names with --allow-host"
            return _error(scope, 403, message)
        if origin and origin.partition(b"://")[2] != host and _name_in(origin) not in self._allowed:
            return _error(scope, 403, "pages of other sites may not call this server")
        if self._token and not self._is_admitted(scope, headers.get(b"authorization", b"")):
            message = "send the server's token as `Authorization: Bearer TOKEN` or `?token=TOKEN`"
            return _error(scope, 401, message, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_admitted(self, scope: Scope, authorization: bytes) -> bool:
        if scope["path"] in _PUBLIC or scope["path"].startswith(_PUBLIC_FOLDER):
            return True
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            token = QueryParams(scope["query_string"]).get("token", "").encode()
        return compare_digest(token.strip(), self._token)

    async def _admit_by_body(
        self, request: Request, refusal: Response
    ) -> tuple[Response | None, Receive]:
        """Rasa's client sends its token in the body, which the route then has to read again."""
        try:
            raw = await read_bytes(request, _MOST_UNCHECKED_BYTES)
            token = decode(_HasToken, raw).token
        except (SilstmError, HTTPException):
            return refusal, request.receive

        async def again() -> Message:
            return {"type": "http.request", "body": raw}

        return None if compare_digest(token.strip().encode(), self._token) else refusal, again


_SCHEMAS = "#/components/schemas/{model}"
_TOO_LARGE = f"a request body is at most {MAX_BODY_BYTES // MEGABYTE} MB; split it"

REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in [
        (401, "The token is missing or wrong"),
        (403, "Another host's name, or another site's page"),
        (413, "The body is too large"),
        (422, "The request is malformed, past a limit, or names what the model lacks"),
        (503, "There is no room for the session, or Redis is not available"),
    ]
}


class Shortcut:
    """Hands a request straight to its endpoint, if that reads its own body.

    FastAPI's middleware, routing and injection together cost half as much as a parse.
    """

    def __init__(self, app: FastAPI) -> None:
        self.app = app
        self._routes = {
            route.path: route
            for route in app.routes
            if isinstance(route, APIRoute) and "requestBody" in (route.openapi_extra or ())
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = self._routes.get(scope["path"]) if scope.get("method") == "POST" else None
        if route is None:
            await self.app(scope, receive, send)
            return
        scope["route"] = route
        request = Request(scope, receive)
        try:
            response = await route.endpoint(request)
        except (SilstmError, HTTPException) as error:
            response = await refuse(request, error)
        await response(scope, receive, send)


async def read(request: Request, kind: type[Body]) -> Body:
    """A request's JSON body, whatever content type it claims."""
    return decode(kind, await read_bytes(request))


async def read_bytes(request: Request, most: int = MAX_BODY_BYTES) -> bytes:
    if int(dict(request.scope["headers"]).get(b"content-length", 0)) > most:
        raise HTTPException(413, _TOO_LARGE)
    raw, more = bytearray(), True
    while more:
        message = await request.receive()
        raw += message.get("body", b"")
        more = message.get("more_body", False)
        if len(raw) > most:
            raise HTTPException(413, _TOO_LARGE)
    return bytes(raw)


def answer(value: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(encode(value), status, headers, "application/json")


def status_of(error: Exception) -> int:
    return 503 if isinstance(error, StoreUnavailable) else 422


async def refuse(request: Request, error: Exception) -> Response:
    status = getattr(error, "status_code", None) or status_of(error)
    headers = {"Retry-After": "1"} if status == 503 else getattr(error, "headers", None)
    return _error(request.scope, status, getattr(error, "detail", str(error)), headers)


def _error(scope: Scope, status: int, message: str, headers: Any = None) -> Response:
    """In the form that the route's clients read."""
    is_openais = scope["path"] in (protocol.COMPLETIONS, protocol.MODELS)
    body = protocol.error_of(status, message) if is_openais else {"error": message}
    return answer(body, status, headers)


def takes(kind: type[BaseModel]) -> dict[str, Any]:
    """The `openapi_extra` of a route that reads this body."""
    content = {"application/json": {"schema": {"$ref": _SCHEMAS.format(model=kind.__name__)}}}
    return {"requestBody": {"required": True, "content": content}}


def describe(app: FastAPI, kinds: Sequence[type[BaseModel]]) -> dict[str, Any]:
    """The OpenAPI document, with the bodies and the token that FastAPI does not see."""
    document = app.openapi()
    _, schemas = models_json_schema([(k, "validation") for k in kinds], ref_template=_SCHEMAS)
    document["components"]["schemas"] |= schemas["$defs"]
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}, {}]
    return document
