"""Home Assistant's test sentences through the Wyoming service, clean and with noise.

Each test's devices, areas and floors are the home, and the speaker is in a room of their own. The
noises are those of `templates.py`, and plain hassil is scored beside it.
"""

import asyncio
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future

from wyoming.asr import Transcript
from wyoming.event import read_event, write_event
from wyoming.intent import Intent

from benchmarks.templates import Answer, System, Test, compare
from silstm.serving.home_assistant.agent import Agent
from silstm.serving.home_assistant.home import Area, Device, Home
from silstm.serving.home_assistant.server import Server
from silstm.serving.settings import WyomingSettings


def service() -> System:
    settings = WyomingSettings(port=0)
    agent, port = Agent(settings.loading, settings.threshold), Future[int]()

    async def run() -> None:
        server = Server(agent, settings)
        server.port.add_done_callback(lambda done: port.set_result(done.result()))
        await server.run()

    threading.Thread(target=asyncio.run, args=[run()], daemon=True).start()
    address = settings.host, port.result(60)

    def prepare(test: Test) -> Callable[[], Answer]:
        devices = {
            Device(f"{kind}.{name}", (name,), kind): None
            for kind, names in test.kinds.items()
            for name in names
        }
        areas, floors = tuple(test.lists["area"]), tuple(test.lists["floor"])
        agent.move_to(Home(tuple(devices), areas, floors, {"speaker": Area(("here",))}))

        def parse() -> Answer:
            turn = Transcript(test.text, context={"device_id": "speaker"}, language="zh-CN")
            with socket.create_connection(address) as link, link.makefile("rwb") as stream:
                write_event(turn.event(), stream)
                event = read_event(stream)
            if not Intent.is_type(event.type):
                return None, {}
            intent = Intent.from_event(event)
            return intent.name, {entity.name: entity.value for entity in intent.entities}

        return parse

    return prepare


if __name__ == "__main__":
    compare({"service": service()})
