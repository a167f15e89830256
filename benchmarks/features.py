"""What each feature costs through the library, HTTP and the command line, on short and long turns.

python -m benchmarks.features [turns] [commands]

It times the built-in model with the official thesauri, on NLPCC's test turns. A long turn is those
run together, to 480 characters. It starts its own servers on loopback. Run nothing else meanwhile.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import silstm
from benchmarks.common import DATA, EXAMPLES, OFFICIAL, run_parts, split
from benchmarks.serving import GIVEN, SURNAMES, serving

LONG, SHORT_TURNS, LONG_TURNS = 480, 1000, 40
RULES = EXAMPLES / "cabin.yaml"
CONTACTS = [surname + a + b for surname in SURNAMES for a in GIVEN[:5] for b in GIVEN[5:10]]


class Feature(NamedTuple):
    turn: Callable[[str], dict[str, Any]] = lambda text: {"text": text}  # the arguments
    method: str = "parse"
    loading: dict[str, Any] = {}  # noqa: RUF012
    thesauri: dict[str, list[str]] | None = None  # the session's own


def asking(**hints: Any) -> Feature:
    return Feature(lambda text: {"text": text, **hints})


FEATURES = {
    "A plain turn": Feature(),
    "Two requests": Feature(lambda text: {"text": f"导航去机场然后{text}"}),
    "A partial transcript": Feature(method="peek"),
    "`intents`": asking(intents=["music.play", "music.pause"]),
    "`expect`": asking(expect="destination"),
    "`confirm`": asking(confirm=True),
    "Five `choices`": asking(choices=["首都机场", "大兴机场", "北京南站", "北京西站", "天安门"]),
    "Five `alternatives`": Feature(
        lambda text: {"text": text, "alternatives": [text + ending for ending in "吧啊呀呢哦"]}
    ),
    "500 contacts": Feature(thesauri={"contact_name": CONTACTS}),
    "A wake word": Feature(
        lambda text: {"text": f"小迪小迪{text}"}, loading={"wake_words": ["小迪小迪"]}
    ),
    "Rules": Feature(loading={"rules": [str(RULES)]}),
    "`explain`": Feature(method="explain"),
}


def texts() -> tuple[list[str], list[str]]:
    turns = [example.text for example in split("nlpcc2018", "test").examples]
    speech = "".join(turns)
    return turns[:SHORT_TURNS], [speech[n * LONG : (n + 1) * LONG] for n in range(LONG_TURNS)]


def spread(call: Callable[..., Any], turns: Sequence[dict[str, Any]]) -> str:
    """The median and the 95th percentile, in milliseconds."""
    seconds = []
    for arguments in [turns[-1], *turns[:-1]]:
        started = time.perf_counter()
        call(**arguments)
        seconds.append(time.perf_counter() - started)
    median, slow = statistics.median(seconds[1:]), statistics.quantiles(seconds[1:], n=20)[-1]
    return f"{median * 1e3:.3g} ({slow * 1e3:.3g})"


def post(connection: HTTPConnection, method: str, **body: Any) -> None:
    path = "/v1/explain" if method == "explain" else "/v1/parse"
    body |= {"session_id": "car-1"} | ({"partial": True} if method == "peek" else {})
    connection.request("POST", path, json.dumps(body).encode())
    response = connection.getresponse()
    if (content := response.read()) and response.status != 200:
        raise SystemExit(f"{path}: {content.decode()}")


def turns() -> None:
    print("| Median (95th percentile), ms | Short | Long | Short, HTTP | Long, HTTP |")
    print("|---|---|---|---|---|")
    for name, feature in FEATURES.items():
        inputs = [list(map(feature.turn, each)) for each in texts()]
        nlu = silstm.load(thesauri=OFFICIAL, **feature.loading)
        call = getattr(nlu.session(thesauri=feature.thesauri), feature.method)
        cells = [spread(call, each) for each in inputs]
        with serving(thesauri=str(OFFICIAL.resolve()), **feature.loading) as server:
            connection = HTTPConnection("127.0.0.1", server.http.base_url.port)
            post(connection, "parse", text="你好", thesauri=feature.thesauri or {})
            cells += [spread(partial(post, connection, feature.method), each) for each in inputs]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def seconds_of(*arguments: Any) -> str:
    started = time.perf_counter()
    command = [sys.executable, "-m", "silstm", *map(str, arguments), "--thesauri", str(OFFICIAL)]
    subprocess.run(command, check=True, capture_output=True)
    return f"{time.perf_counter() - started:.2f}"


def commands() -> None:
    short, long = texts()
    with TemporaryDirectory() as name:
        folder = Path(name)
        files = {"10 short": short[:10], "1,000 short": short, "40 long": long}
        for title, lines in files.items():
            rows = (f"{number // 4}\t{text}\n" for number, text in enumerate(lines))
            (folder / f"{title}.txt").write_text("".join(rows), "utf-8")
        print(f"| Seconds | {' | '.join(files)} |\n|---|---|---|---|")
        for title, command in {
            "`parse`": ["parse"],
            "`parse --format jsonl`": ["parse", "--format", "jsonl"],
            "`parse --wake-word`": ["parse", "--wake-word", "小迪小迪"],
            "`parse --rules`": ["parse", "--rules", RULES],
            "`suggest`": ["suggest", "--overwrite", "--output", folder / "sheet.xlsx"],
            "`compare`": ["compare", "--model", "builtin", "--model", "builtin", "--data"],
        }.items():
            cells = [seconds_of(*command, folder / f"{file}.txt") for file in files]
            print(f"| {title} | {' | '.join(cells)} |", flush=True)
        test = DATA / "nlpcc2018" / "corpus.test.txt"
        for title, command in {
            "explain": ["explain", short[0]],
            "evaluate": ["evaluate", "--data", test],
            "evaluate --report": ["evaluate", "--data", test, "--report", folder / "report"],
        }.items():
            print(f"{title}: {seconds_of(*command)} s", flush=True)


if __name__ == "__main__":
    run_parts({"turns": turns, "commands": commands})
