"""Real servers, each started by the test that uses it, on a free port of loopback."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from itertools import zip_longest

import httpx
import pytest

import silstm
from silstm.formats import read_turns


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return result


class Server:
    def __init__(self, process, log):
        self.process, self._log = process, log
        found = wait_until(lambda: re.search(r"http://\S+", self.log) or process.poll())
        assert process.poll() is None, self.log
        self.url = found[0]
        self.stream_url = self.url.replace("http", "ws") + "/v1/stream"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def post(self, text, session_id=None, **options):
        return self.http.post("/v1/parse", json={"text": text, "session_id": session_id, **options})

    def parse(self, text, session_id=None, **options):
        return self.post(text, session_id, **options).raise_for_status().json()


@contextmanager
def running(folder, *arguments):
    log = folder / "server.log"
    command = [sys.executable, "-m", "silstm", "serve", "--port", "0", *map(str, arguments)]
    with (
        log.open("w") as out,
        subprocess.Popen(command, stdout=out, stderr=out, start_new_session=True) as process,
    ):
        try:
            server = Server(process, log)
            with server.http:
                yield server
            process.terminate()
            process.wait(60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class Redis:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._folder = folder
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--appendonly", "yes"]
        self._process = subprocess.Popen(
            ["redis-server", *options], cwd=self._folder, stdout=subprocess.PIPE
        )
        assert any(b"Ready to accept" in line for line in self._process.stdout)

    def stop(self):
        self._process.terminate()
        self._process.communicate()


@pytest.fixture(scope="session")
def wait():
    return wait_until


@pytest.fixture(scope="package")
def server(tmp_path_factory, private_cache):
    """The built-in model with every default, shared: each test takes its own session ids."""
    with running(tmp_path_factory.mktemp("server")) as server:
        yield server


def starter(tmp_path_factory, private_cache):
    """Start `silstm serve` with these arguments."""
    with ExitStack() as stack:
        yield lambda *given: stack.enter_context(running(tmp_path_factory.mktemp("server"), *given))


start = pytest.fixture(starter, name="start")
start_for_module = pytest.fixture(starter, name="start_for_module", scope="module")


@pytest.fixture
def redis(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    redis = Redis(tmp_path)
    redis.start()
    yield redis
    redis.stop()


@pytest.fixture(scope="package")
def small_dgm(tmp_path_factory, examples):
    """A barely trained model that knows the air conditioner's intents and no others."""
    pytest.importorskip("torch")
    folder = tmp_path_factory.mktemp("models") / "dgm"
    overrides = ["training.epochs=1", "training.small_data=0"]
    silstm.train(examples / "air_conditioning.txt", folder, config="dgm", overrides=overrides)
    return folder


@pytest.fixture(scope="package")
def log(request, examples):
    """(session id, text) pairs, interleaved: the NLPCC test sessions, or else the examples."""
    path = examples / "labelled.txt"
    if os.environ.get("SILSTM_DATA"):
        path = request.getfixturevalue("corpora") / "nlpcc2018" / "corpus.test.txt"
    sessions = {}
    for turn in read_turns(path, slots=False):
        sessions.setdefault(turn.session, []).append((turn.session, turn.text))
    return [pair for wave in zip_longest(*sessions.values()) for pair in wave if pair]


@pytest.fixture(scope="session")
def differences():
    """Count the JSON parses that are not the library's turns, showing none of a corpus's lines."""

    def alike(ours, theirs):
        """Confidences differ a little with the other turns of a batch."""
        if isinstance(theirs, dict):
            return all(key == "ranking" or alike(ours[key], theirs[key]) for key in theirs)
        if isinstance(theirs, list):
            return len(ours) == len(theirs) and all(map(alike, ours, theirs))
        return abs(ours - theirs) < 1e-3 if isinstance(theirs, float) else ours == theirs

    def same(parse, turn):
        return alike(parse, turn.to_dict())

    return lambda parses, turns: sum(not same(*pair) for pair in zip(parses, turns, strict=True))
