"""The server under wrk: parsing against an empty route, and memory under ever-new session ids.

    python benchmarks/serving.py [--seconds 3] [--rounds 3] [--requests 1000000] [--turns FILE]

It starts its own server and redis-server on loopback, and needs wrk. The empty route is an
ordinary FastAPI route that is added to the same application and does nothing.
"""

import argparse
import json
import multiprocessing
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.request import ProxyHandler, build_opener

from fastapi import Response

from silstm.formats import read_turns
from silstm.serving.app import create_app
from silstm.serving.server import serve
from silstm.serving.settings import Settings

CONNECTIONS = 32
SESSIONS = 1000
MOST_SECONDS = 600  # for the memory check

# Arguments: a file of texts as JSON strings, the number of sessions (0: ever new), the path.
SCRIPT = """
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
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000,
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


def with_empty_route(settings):
    guarded = create_app(settings)

    @guarded.app.app.post("/empty")
    async def empty():
        return Response()

    return guarded


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=60) as response:
        return response.read().decode()


@contextmanager
def redis_server(folder):
    port = free_port()
    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            yield f"redis://127.0.0.1:{port}"
        finally:
            process.terminate()


@contextmanager
def server(**options):
    settings = Settings(port=free_port(), **options)
    url = f"http://127.0.0.1:{settings.port}"
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=serve, args=(settings, with_empty_route))
    process.start()
    try:
        for _ in range(600):
            with suppress(OSError):
                get(f"{url}/healthz")
                break
            time.sleep(0.1)
        yield url
    finally:
        process.terminate()
        process.join()


def wrk_command(folder, url, path, seconds, sessions):
    load = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "-s", folder / "turns.lua"]
    return ["wrk", *load, url, "--", folder / "texts", str(sessions), path]


def wrk(folder, url, path, seconds):
    """Requests a second, and the 99th percentile of their latency in milliseconds."""
    output = subprocess.check_output(wrk_command(folder, url, path, seconds, SESSIONS), text=True)
    rate, p99, errors = map(float, output.splitlines()[-1].split())
    if errors:
        raise SystemExit(f"{errors:.0f} requests to {path} failed")
    return rate, p99


def compare(name, folder, url, seconds, rounds):
    wrk(folder, url, "/v1/parse", 1)
    # The routes take turns, so that a drift in the machine's speed touches both.
    runs = [
        (*wrk(folder, url, "/empty", seconds), *wrk(folder, url, "/v1/parse", seconds))
        for _ in range(rounds)
    ]
    empty, _, parse, p99 = map(median, zip(*runs, strict=True))
    print(f"| {name} | {empty:,.0f} | {parse:,.0f} | {parse / empty:.2f} | {p99:.1f} ms |")


def usage(url):
    """The turns parsed so far, and the server's resident megabytes."""
    samples = [line.split() for line in get(f"{url}/metrics").splitlines() if line[0] != "#"]
    turns = sum(float(s[-1]) for s in samples if s[0].startswith("silstm_turns_total"))
    (memory,) = (float(s[1]) for s in samples if s[0] == "process_resident_memory_bytes")
    return int(turns), memory / 2**20


def watch_memory(folder, url, requests):
    print("\n| Requests, each with a new session id | Resident memory |\n|---|---|")
    (folder / "texts").write_text('"下一首"', "utf-8")  # quick, and it fills the memory cell
    command = wrk_command(folder, url, "/v1/parse", MOST_SECONDS, 0)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as load:
        try:
            for mark in (0, requests // 5, requests // 2, requests):
                while (now := usage(url))[0] < mark and load.poll() is None:
                    time.sleep(0.25)
                print(f"| {now[0]:,} | {now[1]:.0f} MB |", flush=True)
        finally:
            load.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=3, help="of each wrk run")
    parser.add_argument("--rounds", type=int, default=3, help="the median is shown")
    parser.add_argument("--requests", type=int, default=1_000_000, help="0 skips the memory check")
    parser.add_argument("--model", type=Path)
    parser.add_argument(
        "--turns", type=Path, default=Path(__file__).parents[1] / "examples" / "labelled.txt"
    )
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        texts = [json.dumps(t.text, ensure_ascii=False) for t in read_turns(given.turns)]
        (folder / "texts").write_text("\n".join(texts), "utf-8")
        (folder / "turns.lua").write_text(SCRIPT)
        print("| Sessions | Empty route, req/s | `/v1/parse`, req/s | Ratio | p99 |")
        print("|---|---|---|---|---|")
        with server(model=given.model) as url:
            compare("In the process", folder, url, given.seconds, given.rounds)
        with redis_server(folder) as redis, server(model=given.model, redis=redis) as url:
            compare("In Redis", folder, url, given.seconds, given.rounds)
        if given.requests:
            with server(model=given.model) as url:
                watch_memory(folder, url, given.requests)


if __name__ == "__main__":
    main()
