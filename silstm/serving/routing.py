"""Routes that read their own JSON: its size limit, its errors, and its place in OpenAPI."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema
from starlette.types import Receive, Scope, Send

from silstm.errors import SilstmError
from silstm.serving.bodies import Body, Refusal, decode, encode
from silstm.serving.settings import MAX_BODY_BYTES, MEGABYTE
from silstm.serving.stores import StoreUnavailable

_SCHEMAS = "#/components/schemas/{model}"
_TOO_LARGE = f"a request body is at most {MAX_BODY_BYTES // MEGABYTE} MB; split it"

REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": description}
    for status, description in [
        (401, "The token is missing or wrong"),
        (403, "Another host's name, or another site's page"),
        (413, "The body is too large"),
        (422, "The request is malformed, past a limit, or names what the model lacks"),
        (503, "Redis is not available"),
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
    if int(dict(request.scope["headers"]).get(b"content-length", 0)) > MAX_BODY_BYTES:
        raise HTTPException(413, _TOO_LARGE)
    raw, more = bytearray(), True
    while more:
        message = await request.receive()
        raw += message.get("body", b"")
        more = message.get("more_body", False)
        if len(raw) > MAX_BODY_BYTES:
            raise HTTPException(413, _TOO_LARGE)
    return decode(kind, bytes(raw))


def answer(value: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(encode(value), status, headers, "application/json")


def status_of(error: Exception) -> int:
    return 503 if isinstance(error, StoreUnavailable) else 422


async def refuse(request: Request, error: Exception) -> Response:
    status = getattr(error, "status_code", None) or status_of(error)
    headers = {"Retry-After": "1"} if status == 503 else getattr(error, "headers", None)
    return answer({"error": getattr(error, "detail", str(error))}, status, headers)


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
