import asyncio
import os
import re
import subprocess
import sys

import pytest
from typer.testing import CliRunner
from wyoming.asr import Transcript
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.info import Describe, Info
from wyoming.intent import Intent

from silstm.cli import build_app
from silstm.load_options import LoadOptions
from silstm.serving.home_assistant import server as servers
from silstm.serving.home_assistant.agent import Agent
from silstm.serving.home_assistant.server import Server
from silstm.serving.settings import WyomingSettings


async def exchange(port, event):
    """One connection, as Home Assistant makes for each turn."""
    async with asyncio.timeout(20), AsyncTcpClient("127.0.0.1", port) as client:
        await client.write_event(event)
        events = [await client.read_event()]
        while events[0].type == "intents-start" and events[-1].type != "intents-stop":
            events.append(await client.read_event())
        return events


def transcript(text, **context):
    return Transcript(text, context=context, language="zh-CN").event()


@pytest.fixture(scope="module")
def agent():
    return Agent(LoadOptions(), WyomingSettings.threshold)


@pytest.fixture
def served(agent, hass):
    """Runs a coroutine function, which takes the port, while the server runs."""

    async def run(use):
        server = Server(agent, WyomingSettings(port=0, home_assistant=hass.url, token=hass.token))
        task = asyncio.create_task(server.run())
        try:
            async with asyncio.timeout(20):
                return await use(await server.port)
        finally:
            task.cancel()
            await asyncio.wait([task])

    return lambda use: asyncio.run(run(use))


def test_it_describes_an_intent_program_with_its_languages(served):
    (event,) = served(lambda port: exchange(port, Describe().event()))
    (program,) = Info.from_event(event).intent
    assert program.installed
    assert program.models[0].languages == ["zh-CN", "zh-TW", "zh-HK"]


def test_a_conversation_goes_on_over_several_connections(served):
    async def talk(port):
        context = {"conversation_id": "a", "satellite_id": "assist_satellite.desk"}
        await exchange(port, transcript("开灯", **context))
        return await exchange(port, transcript("把它关掉", **context))

    (intent,) = map(Intent.from_event, served(talk))
    slots = {entity.name: entity.value for entity in intent.entities}
    assert (intent.name, slots) == ("HassTurnOff", {"domain": "light", "area": "书房"})


@pytest.mark.parametrize(
    ("event", "types"),
    [
        (transcript("打开台灯，关掉鱼缸"), ["intents-start", "intent", "intent", "intents-stop"]),
        (transcript("打开保险柜"), ["not-recognized"]),
        (transcript(""), ["not-recognized"]),
        (Event("recognize", {"text": "打开台灯"}), ["intent"]),
        (Event("transcript", {"text": 5}), ["error"]),
        (Event("transcript", {"text": "开灯", "context": {"conversation_id": []}}), ["error"]),
        (Event("ping"), ["pong"]),
    ],
)
def test_each_event_gets_its_answer(served, event, types):
    assert [each.type for each in served(lambda port: exchange(port, event))] == types


@pytest.mark.parametrize(
    "sent",
    [
        b"GET / HTTP/1.1\r\n",
        b"[]\n",
        b'{"type": "transcript", "data_length": "9"}\n',
        b'{"type": "transcript", "data_length": 999999999}\n',
        b'{"type": "transcript", "payload_length": 999999999}\n',
        b"[" * 5000 + b"\n",
        b" " * (servers.MAX_MESSAGE_BYTES + 1),
    ],
    ids=range(7),
)
def test_what_is_no_event_or_too_large_ends_only_its_own_connection(served, sent, caplog):
    async def talk(port):
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(sent)
        assert await reader.read() == b""
        writer.close()
        return await exchange(port, transcript("打开台灯"))

    assert served(talk)[0].type == "intent"
    assert not caplog.records


@pytest.mark.parametrize(("limit", "value"), [("IDLE_SECONDS", 0.05), ("MAX_CONNECTIONS", 0)])
def test_an_idle_or_surplus_connection_is_closed(served, monkeypatch, limit, value):
    monkeypatch.setattr(servers, limit, value)

    async def wait(port):
        async with AsyncTcpClient("127.0.0.1", port) as client:
            return await client.read_event()

    assert served(wait) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--home-assistant http://127.0.0.1:1", "needs --wyoming"),
        ("--wyoming 0 --home-assistant http://127.0.0.1:1", "set HASS_TOKEN"),
        ("--wyoming 0 --home-assistant 127.0.0.1:1", "an address such as"),
        ("--wyoming 0 --workers 2", "are for HTTP"),
    ],
)
def test_a_wrong_option_names_the_remedy(arguments, message):
    result = CliRunner().invoke(build_app(), ["serve", *arguments.split()], env={"HASS_TOKEN": ""})
    assert result.exit_code
    assert message in result.output


@pytest.mark.slow
def test_the_command_serves_on_loopback_with_no_torch_or_http_server(hass):
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'fastapi', 'uvicorn', 'aiohttp']))"
        "\nfrom silstm.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "serve", "--wyoming", "0"]
    with subprocess.Popen(
        [*command, "--home-assistant", hass.url],
        env=os.environ | {"HASS_TOKEN": hass.token},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            line = next(line for line in process.stderr if "Serving" in line)
            port = int(re.search(r"127\.0\.0\.1, port (\d+)", line)[1])
            assert asyncio.run(exchange(port, transcript("打开台灯")))[0].type == "intent"
            process.terminate()
            assert (process.wait(20), process.stderr.read()) == (0, "")
        finally:
            process.kill()
