import subprocess
import sys

import psutil
import pytest
from typer.testing import CliRunner
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from silstm.cli import build_app
from silstm.errors import UsageError
from silstm.serving.settings import MAX_BODY_BYTES, Settings

pytestmark = pytest.mark.slow

TURN = {"text": "导航去机场"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example", "Origin": "http://localhost.other.example"}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_names_and_other_sites_are_refused(server, headers, status):
    assert server.http.post("/v1/parse", json=TURN, headers=headers).status_code == status


def test_another_sites_page_gets_no_websocket(server):
    with pytest.raises(InvalidStatus, match="403"):
        connect(server.stream_url, origin="https://other.example", proxy=None).close()


@pytest.mark.parametrize("host", ["0.0.0.0", "", "::", "nlu.example"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(UsageError, match="SILSTM_TOKEN"):
        Settings(host=host)
    assert "secret" not in repr(Settings(host=host, token="secret"))


def test_a_server_that_cannot_start_says_why(server, tmp_path):
    for arguments, cause in [
        (["--workers", "2"], "--redis"),
        (["--redis", "localhost"], "redis://"),
        (["--model", str(tmp_path)], "not a model folder"),
        (["--port", server.url.rpartition(":")[2]], "cannot listen"),
    ]:
        result = CliRunner().invoke(build_app(), ["serve", *arguments], catch_exceptions=False)
        assert (result.exit_code, cause in result.stderr) == (2, True)


def test_a_token_guards_all_but_the_pages_and_stays_out_of_the_log(start):
    server = start("--token", "sesame", "--allow-host", "nlu.example")
    http, bearer = server.http, {"Authorization": "Bearer sesame"}
    assert {http.get(path).status_code for path in ("/", "/docs", "/healthz")} == {200}
    assert {http.get(path).status_code for path in ("/metrics", "/v1/sessions/a")} == {401}
    assert http.post("/v1/parse?token=芝麻", json=TURN).status_code == 401
    assert http.post("/model/parse?token=sesame", json=TURN).status_code == 200
    assert http.post("/v1/parse", json=TURN, headers=bearer | {"Host": "nlu.example"}).is_success
    with pytest.raises(InvalidStatus):
        connect(server.stream_url, proxy=None).close()
    with connect(f"{server.stream_url}?token=sesame", proxy=None) as socket:
        socket.send('{"text": ""}')
        assert "confidence" in socket.recv()
    assert "sesame" not in server.log


def test_users_words_stay_out_of_the_log_and_the_metrics(server):
    server.parse("打电话给林小舟", "plate-4471", thesauri={"contact_name": ["林小舟"]})
    server.post("林小舟", "plate-4471", expect="林小舟")
    server.http.delete("/v1/sessions/plate-4471")
    server.http.get("/林小舟")
    metrics = server.http.get("/metrics").text
    assert 'silstm_request_seconds_count{route="/v1/parse",status="422"}' in metrics
    assert 'silstm_turns_total{intent="phone_call.make_a_phone_call"}' in metrics
    assert metrics.isascii() and "plate" not in metrics
    assert server.log == f"Serving on {server.url}\n"


def test_an_oversized_body_is_refused_without_being_held(server):
    process = psutil.Process(server.process.pid)
    before = process.memory_info().rss
    declared, chunked = b" " * (MAX_BODY_BYTES + 1), (b" " * 2**20 for _ in range(200))
    for body in (declared, chunked):
        response = server.http.post("/v1/batch", content=body)
        assert (response.status_code, "4 MB" in response.json()["error"]) == (413, True)
    assert process.memory_info().rss - before < 10 * MAX_BODY_BYTES
    largest = b'{"text": ""}'.ljust(MAX_BODY_BYTES)
    assert server.http.post("/v1/parse", content=largest).status_code == 200


def test_schemathesis_finds_no_server_error(server, tmp_path):
    pytest.importorskip("schemathesis")
    program = [sys.executable, "-c", "from schemathesis.cli import schemathesis as s; s()", "run"]
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
    options = ["--checks", checks, "--max-examples", "20", "--seed", "1"]
    phases = ["--phases", "examples,coverage,fuzzing"]
    command = [*program, f"{server.url}/openapi.json", *options, *phases]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
