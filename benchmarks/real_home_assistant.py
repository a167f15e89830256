"""Say turns to a real Home Assistant that uses `silstm serve --wyoming`, and check its devices.

    python3.14 -m venv hass
    hass/bin/pip install homeassistant==2026.12.4 wyoming==1.11.0 hassil==3.13.1 \\
        home-assistant-intents==2026.12.1 gazetteer-matcher==1.1.0 pymicro-vad==1.0.1 \\
        pyspeex-noise==1.0.2 mutagen==1.48.1 ha-ffmpeg==3.2.2 aiohasupervisor==0.11.0
    python -m benchmarks.real_home_assistant hass/bin/python

Everything listens on loopback, and nothing else is contacted.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from websockets.sync.client import ClientConnection, connect

# Each conversation's turns, with the states that they must change, and no others.
CONVERSATIONS: list[list[tuple[str, dict[str, str]]]] = [
    [
        ("打开书房的台灯", {"light.desk": "on"}),
        ("台灯关了吗", {}),
        ("把它关掉", {"light.desk": "off"}),
    ],
    [("打开加时器", {"switch.humidifier": "on"}), ("把它关掉", {"switch.humidifier": "off"})],
    [("打开台灯，然后打开纱帘", {"light.desk": "on", "cover.curtain": "open"})],
    [("关掉台灯打开吊灯", {"light.desk": "off", "light.pendant": "on"})],
    [("关掉吊灯", {"light.pendant": "off"}), ("关闭客厅的窗帘", {"cover.curtain": "closed"})],
    [("打开台灯", {"light.desk": "on"}), ("不对，是吊灯", {"light.pendant": "on"})],
    [("关掉所有灯", {"light.desk": "off", "light.pendant": "off"})],
    [("前门锁了吗", {}), ("把它关掉", {})],
    [("前门锁了吗", {}), ("把它打开", {})],
    [("打开钱门", {}), ("打开车裤门", {}), ("不要打开台灯", {}), ("打开台灯，导航去西湖", {})],
    [("解锁前门", {"lock.front": "unlocked"}), ("把它锁上", {"lock.front": "locked"})],
    [("打开车库门", {"cover.garage": "open"}), ("把它关掉", {"cover.garage": "closed"})],
    [("开灯", {"light.bedside": "on"}), ("现在几点", {})],
    [("哪些灯是开着的", {}), ("客厅有几个窗帘是关着的", {}), ("今天几号", {}), ("算了", {})],
]


class Client:
    """A user of Home Assistant's WebSocket API, who speaks in the bedroom."""

    def __init__(self, connection: ClientConnection, token: str, agent: str, speaker: str) -> None:
        self._connection, self._ids = connection, count(1)
        self._origin = {"agent_id": agent, "device_id": speaker}
        connection.recv(10)
        connection.send(json.dumps({"type": "auth", "access_token": token}))
        connection.recv(10)

    def ask(self, command: str, **fields: Any) -> Any:
        self._connection.send(json.dumps({"id": next(self._ids), "type": command, **fields}))
        return json.loads(self._connection.recv(30))["result"]

    def states(self) -> dict[str, str]:
        states = {state["entity_id"]: state["state"] for state in self.ask("get_states")}
        return {k: v for k, v in states.items() if not k.startswith(("input_", "conversation"))}

    def check(self, turns: list[tuple[str, dict[str, str]]], language: str = "zh-CN") -> int:
        """Hold one conversation, and count the turns that went wrong."""
        known, wrong = {"language": language, **self._origin}, 0
        for text, expected in turns:
            before = self.states()
            result = self.ask("conversation/process", text=text, **known)
            known["conversation_id"] = result["conversation_id"]
            time.sleep(0.3)  # a device may change after the answer
            changed = dict(self.states().items() - before.items())
            speech = result["response"]["speech"].get("plain", {}).get("speech", "")
            print("ok   " if changed == expected else "WRONG", text, changed, speech, flush=True)
            wrong += changed != expected
        return wrong


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(*command: object, **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def main(python: str) -> int:
    port, wyoming_port, pipe = free_port(), free_port(), subprocess.PIPE
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        command = python, "-I", Path(__file__).with_name("made_up_home.py"), folder
        home = stack.enter_context(running(*command, port, wyoming_port, stdin=pipe, stdout=pipe))
        started = json.loads(home.stdout.readline())
        print("Home Assistant", started["version"], flush=True)

        command = sys.executable, "-m", "silstm", "serve", "--wyoming", wyoming_port
        command += "--home-assistant", f"http://127.0.0.1:{port}"
        environment = os.environ | {"HASS_TOKEN": started["token"]}
        service = stack.enter_context(running(*command, env=environment, stderr=pipe))
        while "Serving Wyoming" not in (line := service.stderr.readline()):
            if not line:
                sys.exit("silstm did not start")
            print(line, end="")
        print(file=home.stdin, flush=True)
        added = json.loads(home.stdout.readline())

        address = f"ws://127.0.0.1:{port}/api/websocket"
        connection = stack.enter_context(connect(address, proxy=None))
        client = Client(connection, started["token"], **added)
        wrong = sum(map(client.check, CONVERSATIONS))
        wrong += client.check([("關掉床頭燈", {"light.bedside": "off"})], "zh-TW")
        wrong += client.check([("打開客廳的窗簾", {"cover.curtain": "open"})], "zh-TW")

        client.ask(
            "config/entity_registry/update", entity_id="light.desk", aliases=[None, "阅读灯"]
        )
        hidden = {"entity_ids": ["light.pendant"], "should_expose": False}
        client.ask("homeassistant/expose_entity", assistants=["conversation"], **hidden)
        time.sleep(2)
        wrong += client.check([("打开阅读灯", {"light.desk": "on"}), ("打开吊灯", {})])
    print(f"{wrong} turns went wrong")
    return bool(wrong)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("python", help="the interpreter that has Home Assistant")
    sys.exit(main(parser.parse_args().python))
