"""Following a home through Home Assistant's WebSocket API."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import suppress
from itertools import count
from typing import Any
from urllib.parse import urlsplit

import orjson
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from silstm.errors import UsageError
from silstm.serving.home_assistant.home import Home
from silstm.serving.home_assistant.registries import Record, read_home
from silstm.serving.settings import MEGABYTE

_EVENTS = [f"{registry}_registry_updated" for registry in ("entity", "device", "area", "floor")]
_MAX_MESSAGE_BYTES = 64 * MEGABYTE  # all the states of a large home come in one message
_ANSWER_SECONDS = 30
_SETTLE_SECONDS = 0.2  # one change often sends several events
_REFRESH_SECONDS = 60  # exposing an entity that is outside the registry sends no event
_FIRST_RETRY_SECONDS, _LAST_RETRY_SECONDS = 0.5, 15
_REMEDY = "set HASS_TOKEN to a long-lived access token from an administrator's profile"

log = logging.getLogger("silstm")


class _CommandError(Exception):
    """Home Assistant lacks some commands while it starts, so it is worth another try."""


class _DirectConnect(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """Follow none: the token is only for the address that the operator gave."""
        return exc


async def follow(url: str, token: str) -> AsyncGenerator[Home | None, None]:
    """The home whenever it may have changed, and None whenever it cannot be reached.

    A refused token raises `UsageError`: more tries could get this machine banned.
    """
    parts = urlsplit(url)
    path = parts.path.rstrip("/").removesuffix("/api/websocket") + "/api/websocket"
    address = f"{parts.scheme.replace('http', 'ws')}://{parts.netloc}{path}"
    delay = _FIRST_RETRY_SECONDS
    while True:
        try:
            async with _DirectConnect(address, proxy=None, max_size=_MAX_MESSAGE_BYTES) as socket:
                connection = _Connection(socket)
                await connection.open(token)
                while True:
                    yield await read_home(connection.ask)
                    delay = _FIRST_RETRY_SECONDS
                    await connection.changed()
        except UsageError:
            raise
        except (OSError, WebSocketException, _CommandError) as error:
            cause = str(error) or "no answer"
        except (ValueError, LookupError, TypeError, AttributeError):
            cause = "its answers are not those of Home Assistant"
        if delay == _FIRST_RETRY_SECONDS:
            log.warning("Cannot reach Home Assistant at %s (%s); trying again", url, cause)
        yield None
        await asyncio.sleep(delay)
        delay = min(2 * delay, _LAST_RETRY_SECONDS)


class _Connection:
    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._ids, self._is_stale = socket, count(1), False

    async def open(self, token: str) -> None:
        async with asyncio.timeout(_ANSWER_SECONDS):
            if (await self._receive())["type"] != "auth_required":
                raise ValueError
            await self._send({"type": "auth", "access_token": token})
            if (await self._receive())["type"] != "auth_ok":
                raise UsageError(f"Home Assistant refused the token; {_REMEDY}")
        for event in (*_EVENTS, "state_changed"):
            await self.ask({"type": "subscribe_events", "event_type": event})

    async def ask(self, command: Record) -> Any:
        number = next(self._ids)
        async with asyncio.timeout(_ANSWER_SECONDS):
            await self._send({"id": number, **command})
            while (answer := await self._receive())["type"] != "result" or answer["id"] != number:
                pass
        if answer["success"]:
            return answer.get("result")
        if answer["error"]["code"] == "unauthorized":
            raise UsageError(f"the token may not list the exposed entities; {_REMEDY}")
        raise _CommandError(f"{command['type']}: {answer['error']['code']}")

    async def changed(self) -> None:
        """Wait until the home is worth reading again."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_REFRESH_SECONDS):
                while not self._is_stale:
                    await self._receive()
            async with asyncio.timeout(_SETTLE_SECONDS):
                while True:
                    await self._receive()
        self._is_stale = False

    async def _send(self, message: Record) -> None:
        await self._socket.send(orjson.dumps(message), text=True)

    async def _receive(self) -> Any:
        message = orjson.loads(await self._socket.recv())
        if message["type"] == "event" and _changes_home(message["event"]):
            self._is_stale = True
        return message


def _changes_home(event: Record) -> bool:
    if event["event_type"] != "state_changed":
        return True
    old, new = event["data"].get("old_state"), event["data"].get("new_state")
    return not (old and new) or any(
        old["attributes"].get(key) != new["attributes"].get(key)
        for key in ("friendly_name", "device_class")
    )
