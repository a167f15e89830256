"""The Wyoming server: Home Assistant sends a transcript, and gets intents to carry out."""

import asyncio
import logging
import signal
from contextlib import aclosing, suppress
from functools import partial

from pydantic import BaseModel, Field, ValidationError
from wyoming import intent
from wyoming.asr import Transcript
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.info import Attribution, Describe, Info, IntentModel, IntentProgram
from wyoming.ping import Ping, Pong

import silstm
from silstm.serving.home_assistant.agent import Agent
from silstm.serving.home_assistant.languages import LANGUAGES
from silstm.serving.home_assistant.link import follow
from silstm.serving.listening import listen
from silstm.serving.settings import WyomingSettings, is_loopback

MAX_MESSAGE_BYTES = 64 * 1024  # of an event's header, of its data and of its payload
MAX_CONNECTIONS = 256
IDLE_SECONDS = 30.0

log = logging.getLogger("silstm")


def serve(settings: WyomingSettings) -> None:
    """Serve until SIGINT or SIGTERM."""
    agent = Agent(settings.loading, settings.threshold)
    if not settings.home_assistant:
        log.warning("Without --home-assistant, the only names are those of --thesauri")
    if not is_loopback(settings.host):
        log.warning("Wyoming has no authentication: let only Home Assistant reach this port")

    async def run() -> None:
        serving = asyncio.ensure_future(Server(agent, settings).run())
        # The library swallows a KeyboardInterrupt, so a signal cancels instead.
        stop = partial(asyncio.get_running_loop().call_soon_threadsafe, serving.cancel)
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop())
        with suppress(asyncio.CancelledError):
            await serving

    asyncio.run(run())


class _Context(BaseModel):
    conversation_id: str | None = Field(default=None, max_length=256)
    satellite_id: str | None = None
    device_id: str | None = None


class _Turn(BaseModel):
    text: str
    language: str | None = None
    context: _Context | None = None


class _BoundedReader(asyncio.StreamReader):
    """The library reads as many bytes as a header announces."""

    async def readexactly(self, n: int) -> bytes:
        if n > MAX_MESSAGE_BYTES:
            raise ValueError(f"a message of {n} bytes")
        return await super().readexactly(n)


class Server:
    def __init__(self, agent: Agent, settings: WyomingSettings) -> None:
        self._agent, self._settings = agent, settings
        self._writers: set[asyncio.StreamWriter] = set()
        self.port: asyncio.Future[int] = asyncio.Future()

    async def run(self) -> None:
        """It starts to answer after its first try to read the home, which then gives `port`."""
        settings, loop = self._settings, asyncio.get_running_loop()
        with listen(settings.host, settings.port, "--wyoming") as listener:
            server = await loop.create_server(self._protocol, sock=listener, start_serving=False)

            async def start() -> None:
                if not server.is_serving():
                    await server.start_serving()
                    self.port.set_result(port := listener.getsockname()[1])
                    log.info("Serving Wyoming on %s, port %d", settings.host, port)

            try:
                if not settings.home_assistant:
                    await start()
                    await loop.create_future()
                async with aclosing(follow(settings.home_assistant, settings.token)) as homes:
                    async for home in homes:
                        if home:
                            self._agent.move_to(home)
                        await start()
            finally:
                server.close()
                for writer in self._writers:
                    writer.close()

    def _protocol(self) -> asyncio.Protocol:
        return asyncio.StreamReaderProtocol(_BoundedReader(MAX_MESSAGE_BYTES), self._converse)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writers.add(writer)
        try:
            while len(self._writers) <= MAX_CONNECTIONS:
                async with asyncio.timeout(IDLE_SECONDS):
                    if not (event := await _next_event(reader)):
                        break
                    for reply in self._replies(event):
                        await async_write_event(reply, writer)
        except OSError:  # it left, or was idle
            writer.transport.abort()
        finally:
            self._writers.remove(writer)
            writer.close()

    def _replies(self, event: Event) -> list[Event]:
        if Describe.is_type(event.type):
            return [_info().event()]
        if Ping.is_type(event.type):
            return [Pong().event()]
        if not (Transcript.is_type(event.type) or intent.Recognize.is_type(event.type)):
            return []  # as the protocol asks, so that it can grow
        try:
            turn = _Turn.model_validate(event.data)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, (event.type, *fault["loc"])))
            return [Error(f"{place}: {fault['msg']}", "invalid-event").event()]
        context = turn.context or _Context()
        calls, reason = self._agent.answer(turn.text, turn.language, **context.model_dump())
        if not calls:
            return [intent.NotRecognized(reason).event()]
        events = [
            intent.Intent(c.intent, [intent.Entity(*s) for s in c.slots.items()], c.speech).event()
            for c in calls
        ]
        if len(events) == 1:
            return events
        return [intent.IntentsStart().event(), *events, intent.IntentsStop().event()]


async def _next_event(reader: asyncio.StreamReader) -> Event | None:
    """None at the end, and for what is no event."""
    try:
        return await async_read_event(reader)
    except (EOFError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def _info() -> Info:
    templates = IntentModel(
        name="home-assistant-intents",
        attribution=Attribution("OHF-Voice/intents", "https://github.com/OHF-Voice/intents"),
        installed=True,
        description="Home Assistant's Chinese sentence templates",
        version=None,
        languages=list(LANGUAGES),
    )
    program = IntentProgram(
        name="silstm",
        attribution=Attribution("silstm", ""),
        installed=True,
        description="Chinese commands with misheard names, several requests and follow-ups",
        version=silstm.__version__,
        models=[templates],
    )
    return Info(intent=[program])
