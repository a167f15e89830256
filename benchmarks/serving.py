"""The server under load: its throughput, and its memory under many sessions.

    python -m benchmarks.serving [throughput] [contacts] [expiry]

It starts its own servers on loopback, and needs wrk and redis-server.
With SILSTM_BASELINE=DIR, `throughput` also measures the code of that checkout, in the same run.
SILSTM_SECONDS is the length of each of its wrk runs.
"""

import json
import os
import random
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.common import EXAMPLES, run_parts
from silstm.formats import read_turns
from silstm.serving.settings import MEGABYTE, Settings

ROOT = Path(__file__).parents[1]
BASELINE = os.environ.get("SILSTM_BASELINE")
SECONDS = int(os.environ.get("SILSTM_SECONDS", 3))
ROUNDS = 3
CONNECTIONS = 32
MOST_SECONDS = 900  # for the million requests

SURNAMES = "王李张刘陈杨黄赵周吴徐孙马朱胡郭何林罗高"
GIVEN = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉萍红玲芬燕彬鑫浩宇轩涵欣怡晨阳博文佳琪思雨俊"
)

# It runs in the checkout that is measured. The empty route is an ordinary FastAPI route.
SERVER = """
import json, sys
from dataclasses import fields
from fastapi import Response
from silstm.serving.app import create_app
from silstm.serving.server import serve
from silstm.serving.settings import Settings

def with_empty_route(settings):
    guarded = create_app(settings)

    @guarded.app.app.post("/empty")
    async def empty():
        return Response()

    return guarded

given = json.loads(sys.argv[1])
if loading := {key: given.pop(key) for key in given.keys() - {f.name for f in fields(Settings)}}:
    from silstm.load_options import LoadOptions

    given["loading"] = LoadOptions(**loading)
if chat := given.get("chat"):
    from pathlib import Path
    from silstm.serving.settings import ChatSettings

    given["chat"] = ChatSettings(**chat | {"log": chat.get("log") and Path(chat["log"])})
serve(Settings(**given), with_empty_route)
"""

# Arguments: a file of texts as JSON strings, the number of sessions (0: ever new), the path.
WRK_SCRIPT = """
local texts, sessions, path, n = {}, 0, "", 0
function init(args)
  for line in io.lines(args[1]) do texts[#texts + 1] = line end
  sessions, path = tonumber(args[2]), args[3]
end
function request()
  n = n + 1
  local id = sessions > 0 and n % sessions or n
  local body = string.format('{"session_id":"car-%d","text":%s}', id, texts[n % #texts + 1])
  return wrk.format("POST", path, {["Content-Type"] = "application/json"}, body)
end
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration / 1e6, latency:percentile(99) / 1000,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def redis_server():
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with TemporaryDirectory() as folder, running(command, cwd=folder):
        yield f"redis://127.0.0.1:{port}"


class Server:
    def __init__(self, process, http):
        self.process, self.http = psutil.Process(process.pid), http

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])

    def megabytes(self):
        return self.process.memory_info().rss / MEGABYTE

    def metric(self, name):
        """Added up over its labels."""
        samples = [line.rsplit(" ", 1) for line in self.http.get("/metrics").text.splitlines()]
        return sum(float(value) for key, value in samples if key.partition("{")[0] == name)


@contextmanager
def serving(checkout=ROOT, **settings):
    """`settings` are fields of `Settings`, and options of `load`."""
    port = free_port()
    command = [sys.executable, "-c", SERVER, json.dumps(settings | {"port": port})]
    with (
        running(command, cwd=checkout) as process,  # with -c, Python imports from there first
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as http,
    ):
        for _ in range(600):
            with suppress(httpx.TransportError):
                if http.get("/healthz").is_success:
                    break
            time.sleep(0.1)
        yield Server(process, http)


@contextmanager
def wrk_sending(texts):
    """Gives a function that makes wrk's command line."""
    with TemporaryDirectory() as folder:
        script, lines = Path(folder, "turns.lua"), Path(folder, "texts")
        script.write_text(WRK_SCRIPT)
        lines.write_text("\n".join(json.dumps(text, ensure_ascii=False) for text in texts), "utf-8")

        def command(server, path, seconds, sessions):
            load = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", script]
            return ["wrk", *load, str(server.http.base_url), "--", lines, str(sessions), path]

        yield command


def measure(wrk, server, path, seconds):
    """Requests a second, the same for each second of the server's CPU time, and p99 in ms."""
    before = server.cpu_seconds()
    output = subprocess.check_output(wrk(server, path, seconds, 1000), text=True)
    requests, duration, p99, errors = map(float, output.splitlines()[-1].split())
    if errors:
        raise SystemExit(f"{errors:.0f} requests to {path} failed")
    return requests / duration, requests / (server.cpu_seconds() - before), p99


def throughput():
    checkouts = {"This": ROOT} | ({"Baseline": BASELINE} if BASELINE else {})
    print("| Sessions | Code | Empty route, req/s | `/v1/parse`, req/s | req/CPU-second | p99 |")
    print("|---|---|---|---|---|---|")
    for store in ("In the process", "In Redis"):
        with ExitStack() as stack:
            texts = [turn.text for turn in read_turns(EXAMPLES / "labelled.txt")]
            wrk, servers = stack.enter_context(wrk_sending(texts)), {}
            for name, checkout in checkouts.items():
                redis = stack.enter_context(redis_server()) if store == "In Redis" else None
                servers[name] = stack.enter_context(serving(checkout, redis=redis))
                measure(wrk, servers[name], "/v1/parse", 1)
            runs = {name: [] for name in servers}
            # They take turns, so that a drift in the machine's speed touches all.
            for name, server in list(servers.items()) * ROUNDS:
                empty, *_ = measure(wrk, server, "/empty", 1)
                runs[name].append((empty, *measure(wrk, server, "/v1/parse", SECONDS)))
        for name, figures in runs.items():
            *rates, p99 = map(median, zip(*figures, strict=True))
            cells = [store, name, *[f"{rate:,.0f}" for rate in rates], f"{p99:.1f} ms"]
            print(f"| {' | '.join(cells)} |", flush=True)


def contacts(sessions=5000, size=2000):
    """Under the default settings, each session sends its own contacts, and later calls one."""
    names = [surname + a + b for surname in SURNAMES for a in GIVEN for b in GIVEN]
    statuses, corrected, peak = {}, 0, 0
    with serving() as server:

        def post(number, text, **options):
            nonlocal peak
            peak = max(peak, server.megabytes())
            body = {"session_id": f"car-{number}", "text": text, **options}
            return server.http.post("/v1/parse", json=body)

        start = server.megabytes()
        for number in range(sessions):
            own = [
                {"value": "曾小满", "id": number},
                *random.Random(number).sample(names, size - 1),
            ]
            statuses[number] = post(number, "下一首", thesauri={"contact_name": own}).status_code
        for number in (number for number, status in statuses.items() if status == 200):
            slots = post(number, "打电话给增小满").json()["slots"]
            corrected += [(s["value"], s["ids"]) for s in slots] == [("曾小满", [str(number)])]
        stored = server.metric("silstm_session_bytes") / MEGABYTE
    counts = Counter(statuses.values())
    print(
        f"{sessions:,} sessions of {size:,} contacts: {counts[200]:,} accepted, {counts[503]:,} "
        f"refused with 503, {corrected:,} corrected their own contact afterwards.\n"
        f"The store holds {stored:.0f} MB. Resident memory grew from {start:.0f} MB to at most "
        f"{peak:.0f} MB; the bound on its growth is {Settings.session_memory} MB."
    )
    is_kept = corrected == counts[200] == sessions - counts[503]
    if not is_kept or peak - start > Settings.session_memory:
        raise SystemExit("a session was lost, or memory passed its bound")


def expiry(requests=1_000_000):
    """Each request has a new session id, and sessions expire after 2 seconds."""
    print("| Requests | Live sessions | Refused | Resident memory |\n|---|---|---|---|")
    with (
        serving(session_ttl=2) as server,
        wrk_sending(["下一首"]) as wrk,  # quick, and it fills the memory cell
        running(wrk(server, "/v1/parse", MOST_SECONDS, 0)) as load,
    ):
        for mark in (0, requests // 5, requests // 2, requests):
            while (sent := server.metric("silstm_turns_total")) < mark and load.poll() is None:
                time.sleep(0.25)
            live, refused = map(server.metric, ("silstm_sessions", "silstm_sessions_refused_total"))
            cells = f"{sent:,.0f} | {live:,.0f} | {refused:,.0f} | {server.megabytes():.0f} MB"
            print(f"| {cells} |", flush=True)


if __name__ == "__main__":
    run_parts({"throughput": throughput, "contacts": contacts, "expiry": expiry})
