"""What every request passes first: the checks of host, origin and token, and the metrics."""

import logging
import traceback
from functools import lru_cache
from hmac import compare_digest
from time import perf_counter
from urllib.parse import urlsplit

from starlette.datastructures import QueryParams
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from silstm.serving.metrics import Metrics
from silstm.serving.settings import Settings, is_loopback

# A browser loads these before it can be given the token, and a load balancer has none.
_PUBLIC = ("/", "/docs", "/openapi.json", "/healthz")
_PUBLIC_FOLDER = "/static/"

log = logging.getLogger("silstm")


@lru_cache(maxsize=64)
def _name_in(address: bytes) -> str:
    """The host's name in a Host or an Origin header."""
    try:
        return urlsplit("//" + address.decode().split("://")[-1]).hostname or ""
    except ValueError:
        return ""


_is_loopback = lru_cache(maxsize=64)(is_loopback)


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

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b""), headers.get(b"origin")
        # A page of another site reaches loopback by having its own name resolve to it.
        name = _name_in(host)
        if self._on_loopback and not _is_loopback(name) and name not in self._allowed:
            message = "this server answers to localhost; add other names with --allow-host"
            return JSONResponse({"error": message}, 403)
        if origin and origin.partition(b"://")[2] != host and _name_in(origin) not in self._allowed:
            return JSONResponse({"error": "pages of other sites may not call this server"}, 403)
        if self._token and not self._is_admitted(scope, headers.get(b"authorization", b"")):
            message = "send the server's token as `Authorization: Bearer TOKEN` or `?token=TOKEN`"
            return JSONResponse({"error": message}, 401, {"WWW-Authenticate": "Bearer"})
        return None

    def _is_admitted(self, scope: Scope, authorization: bytes) -> bool:
        if scope["path"] in _PUBLIC or scope["path"].startswith(_PUBLIC_FOLDER):
            return True
        scheme, _, token = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            token = QueryParams(scope["query_string"]).get("token", "").encode()
        return compare_digest(token.strip(), self._token)
