"""examples/llm_fallback.py, against a stand-in for an LLM's endpoint."""

import io
import json
import runpy
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

import silstm
from silstm.formats import read_corpus

pytestmark = pytest.mark.slow

ALWAYS, NEVER = 0.0, 2.0  # thresholds


def calling(name, **arguments):
    return {"tool_calls": [{"function": {"name": name, "arguments": json.dumps(arguments)}}]}


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        message = self.server.answers.pop(0)
        self.send_response(200 if message and self.path == "/v1/chat/completions" else 500)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def llm(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def program(examples):
    return runpy.run_path(str(examples / "llm_fallback.py"))


@pytest.fixture
def dialog(program, nlu, llm, tmp_path):
    return program["Dialog"](nlu, NEVER, llm.url, "stand-in", tmp_path / "log.jsonl")


def test_the_memory_and_the_log_follow_whoever_answered(dialog, llm, caplog):
    dialog.threshold = ALWAYS
    assert dialog.reply("导航去机场")[0] == "local"
    assert not llm.asked
    dialog.threshold = NEVER
    llm.answers += [calling("music-play", song="机场"), {"content": "不客气"}]
    source, message = dialog.reply("去机场")
    assert (source, message["tool_calls"][0]["function"]["name"]) == ("llm", "music-play")
    assert dialog.reply("谢谢")[1] == {"role": "assistant", "content": "不客气"}
    assert dialog.session.state == {"version": 1, "intent": "music.play", "interrupted": True}
    roles = [message["role"] for message in llm.asked[0]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "user"]

    logged = read_corpus(dialog.log).examples
    assert [(e.text, e.intents, [s.value for s in e.spans]) for e in logged] == [
        ("导航去机场", ("navigation.navigation",), ["机场"]),
        ("去机场", ("music.play",), ["机场"]),
        ("谢谢", (), []),
    ]
    assert {example.session for example in logged} == {dialog.id}
    assert not caplog.records


@pytest.mark.parametrize("answer", [None, calling("no_such_function")])
def test_a_failed_answer_changes_nothing(dialog, llm, answer):
    before = dialog.session.state
    llm.answers.append(answer)
    assert dialog.reply("导航去机场")[0] == "nobody"
    assert dialog.session.state == before and not dialog.log.exists()


def test_the_program_takes_its_threshold_from_a_report(
    program, nlu, llm, examples, tmp_path, monkeypatch, capsys
):
    from silstm.evaluation import write_report

    evaluation = silstm.evaluate(nlu, examples / "labelled.txt")
    evaluation.metrics["threshold_at_95"] = None
    write_report(evaluation, tmp_path)
    llm.answers.append({"content": "你好"})
    options = ["--report", tmp_path, "--endpoint", llm.url, "--llm", "m", "--log", tmp_path / "l"]
    monkeypatch.setattr("sys.argv", ["llm_fallback.py", *map(str, options)])
    monkeypatch.setattr("sys.stdin", io.StringIO("导航去机场\n\n"))
    program["main"]()
    assert json.loads(capsys.readouterr().out)["answered_by"] == "llm"


def test_a_model_trained_from_a_log_gives_back_its_calls(tmp_path):
    answers = {
        f"空调调到{n}度": calling("setTemperature", degrees=n) for n in (18, 20, 22, 24, 26)
    } | {"开台灯": calling("light-on", device="台灯"), "讲个笑话": {"content": "好的"}}
    chats = [
        {"messages": [{"role": "user", "content": text}, {"role": "assistant"} | answer]}
        for text, answer in answers.items()
    ]
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, chats)))
    (config := tmp_path / "quick.yaml").write_text("training: {epochs: 1, small_data: 100}")
    nlu = silstm.train(log, tmp_path / "model", config=config)
    for text, answer in answers.items():
        calls = [call["function"] for call in nlu.parse(text).to_tool_calls()]
        wanted = [call["function"] for call in answer.get("tool_calls", [])]
        for function in (*calls, *wanted):
            function["arguments"] = json.loads(function["arguments"])
        assert calls == wanted
