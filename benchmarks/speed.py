"""Speed and memory through each interface, beside the linear baseline, on one core.

python -m benchmarks.speed [PART...]

Each row runs in a fresh process, on turns that it sees once. `default` is the built-in model;
`tiny`, `dgm` and `accurate` are timed if `benchmarks.nlpcc` has trained them.
Run nothing else meanwhile.
"""

import os
import random
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import silstm
from benchmarks.baseline import Baseline
from benchmarks.common import DATA, EXAMPLES, MODELS, OFFICIAL, run_parts, sessions_of, split
from silstm.lexicon import read_thesauri

BASELINE = MODELS / "baseline"
ROOT = Path(__file__).parents[1]
SYSTEMS = {
    "baseline": BASELINE,
    "default": None,
    "tiny": MODELS / "tiny-0",
    "dgm": MODELS / "dgm-0",
    "accurate": MODELS / "accurate-0",
}
UNCORRECTED = " without correction"  # after a name; the baseline has none

Sessions = list[list[str]]


def systems() -> list[str]:
    if not BASELINE.exists():
        lists = {
            slot: [e.value for e in entries] for slot, entries in read_thesauri(OFFICIAL).items()
        }
        Baseline.train(split("nlpcc2018", "train"), lists).save(BASELINE)
    return [name for name, folder in SYSTEMS.items() if folder is None or folder.exists()]


def load(system: str, thesauri: Path = OFFICIAL) -> Any:
    if system == "baseline":
        return Baseline.load(BASELINE)
    name, uncorrected, _ = system.partition(UNCORRECTED)
    return silstm.load(SYSTEMS[name], thesauri=thesauri, corrector="off" if uncorrected else None)


def test_sessions() -> Sessions:
    return [[e.text for e in turns] for turns in sessions_of(split("nlpcc2018", "test").examples)]


def peak_megabytes() -> float:
    """Linux's high-water mark: unlike getrusage's, it does not count what the parent held."""
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) / 1024


def apart(job: Callable[..., str], *arguments: Any) -> str:
    with ProcessPoolExecutor(1, get_context("spawn"), _one_core) as pool:
        return pool.submit(job, *arguments).result()


def _one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def _spread(seconds: Sequence[float]) -> str:
    ordered = sorted(seconds)
    median, p99 = statistics.median(ordered), ordered[len(ordered) * 99 // 100]
    return f"median {median * 1e6:,.1f} µs, p99 {p99 * 1e6:,.0f} µs, peak {peak_megabytes():.0f} MB"


def _warmed(system: str, thesauri: Path) -> Any:
    nlu = load(system, thesauri)
    list(nlu.parse_sessions([["先来一首热身的歌吧", "导航去热身广场", "打给热身"]]))
    return nlu


def _turn_by_turn(system: str, method: str, sessions: Sessions, thesauri: Path) -> str:
    nlu, seconds = _warmed(system, thesauri), []
    for texts in sessions:
        call = getattr(nlu.session(), method)
        for text in texts:
            started = time.perf_counter()
            call(text)
            seconds.append(time.perf_counter() - started)
    return _spread(seconds)


def _batched(system: str, sessions: Sessions, thesauri: Path) -> str:
    nlu = _warmed(system, thesauri)
    started = time.perf_counter()
    turns = sum(map(len, nlu.parse_sessions(sessions)))
    each = (time.perf_counter() - started) / turns
    characters = sum(len(text) for texts in sessions for text in texts) / turns
    cost = f"{each * 1e6:,.1f} µs a turn, {each / characters * 1e6:.2f} a character"
    return f"{cost}, peak {peak_megabytes():.0f} MB"


def _compare(
    title: str, sessions: Sessions, names: Iterable[str], thesauri: Path = OFFICIAL
) -> None:
    for name in names:
        chosen = sessions[: len(sessions) // 8] if name == "accurate" else sessions
        print(f"{title}, {name}, parse: {apart(_turn_by_turn, name, 'parse', chosen, thesauri)}")
        print(
            f"{title}, {name}, parse_sessions: {apart(_batched, name, chosen, thesauri)}",
            flush=True,
        )


def short_turns() -> None:
    names = [*systems(), *(name + UNCORRECTED for name in ("tiny", "default") if name in systems())]
    _compare("short turns", test_sessions(), names)
    # A batch encodes a repeated turn once, so these are its worst case.
    distinct = [[text] for text in dict.fromkeys(chain.from_iterable(test_sessions()))]
    for name in names:
        if name != "accurate":
            print(f"no turn twice, {name}: {apart(_batched, name, distinct, OFFICIAL)}")
    peeking = apart(_turn_by_turn, "default", "peek", test_sessions(), OFFICIAL)
    print(f"short turns, default, peek: {peeking}")


def threads() -> None:
    """`accurate` as a lone program runs it, on every core."""
    sessions = test_sessions()
    sessions = sessions[: len(sessions) // 8]
    print(f"accurate, every core, parse: {_turn_by_turn('accurate', 'parse', sessions, OFFICIAL)}")
    print(f"accurate, every core, parse_sessions: {_batched('accurate', sessions, OFFICIAL)}")


def long_turns() -> None:
    speech = "".join(text for texts in test_sessions() for text in texts)
    natural = [[speech[start : start + 500]] for start in range(0, len(speech) - 500, 500)]
    repetitive = [
        [(unit * 500)[:500]] for unit in dict.fromkeys(t[0][:3] for t in test_sessions()[:200])
    ]
    _compare("500 characters", natural, systems())
    _compare("500 repetitive characters", repetitive, ["baseline", "default"])


def large_thesauri() -> None:
    """The official lists, with 300,000 more entries among the songs."""
    extra = read_thesauri(DATA / "lexicons")
    lists = {slot: [e.value for e in entries] for slot, entries in read_thesauri(OFFICIAL).items()}
    lists["song"] += [entry.value for entries in extra.values() for entry in entries][:300_000]
    with TemporaryDirectory() as folder:
        for slot, values in lists.items():
            Path(folder, f"{slot}.txt").write_text("\n".join(values), "utf-8")
        load("default", Path(folder))  # builds the cached index
        _compare("300,000 entries", test_sessions(), ["default"], Path(folder))
        print(f"300,000 entries, default, update: {apart(_live_update, Path(folder))}")


def _live_update(thesauri: Path) -> str:
    """Add 100 entries at a time while sixteen threads parse."""
    from concurrent.futures import ThreadPoolExecutor

    nlu, seconds = _warmed("default", thesauri), []

    def parse(texts: list[str]) -> None:
        while len(seconds) < 20:
            list(map(nlu.session().parse, texts))

    with ThreadPoolExecutor(16) as pool:
        parsing = pool.map(parse, [["播放青花瓷", "导航去机场", "取消"]] * 16)
        for number in range(20):
            titles = [f"新歌{number}之{n}" for n in range(100)]
            started = time.perf_counter()
            nlu.update_thesauri(add={"song": titles})
            seconds.append(time.perf_counter() - started)
        list(parsing)
    return f"median {statistics.median(seconds) * 1e3:.1f} ms, longest {max(seconds) * 1e3:.1f} ms"


def _loading_and_evaluation(system: str) -> str:
    test = split("nlpcc2018", "test")
    started = time.perf_counter()
    nlu = load(system)
    loaded = time.perf_counter()
    silstm.evaluate(nlu, test)
    return (
        f"load {loaded - started:.2f} s, evaluate 5,350 turns {time.perf_counter() - loaded:.2f} s"
    )


def evaluation() -> None:
    for name in systems():
        print(f"{name}: {apart(_loading_and_evaluation, name)}", flush=True)


def _log(turns: int) -> Iterator[str]:
    """Test sessions under new ids, with one turn in three changed at its end."""
    rng, sessions = random.Random(0), test_sessions()
    for number in range(turns):
        for text in sessions[number % len(sessions)]:
            if (turns := turns - 1) < 0:
                return
            yield f"{number}\t{text}{rng.choice(('', '', rng.choice('吧啊呀呢哦啦')))}\n"


def _process(command: Sequence[Any], cores: int) -> tuple[float, float]:
    """A process's seconds from start to end, and the peak megabytes of its largest member."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, *command], stdout=subprocess.DEVNULL, cwd=ROOT, check=True,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )  # fmt: skip
    return time.perf_counter() - started, resource.getrusage(
        resource.RUSAGE_CHILDREN
    ).ru_maxrss / 1024


def _command(system: str, path: Path, cores: int, runs: int) -> str:
    os.sched_setaffinity(0, range(os.cpu_count() or 1))
    command = [
        "run_nlpcc.py",
        "--session-file",
        path,
        "--thesauri",
        OFFICIAL.resolve(),
        "--workers",
        str(cores),
    ]
    if system == "baseline":
        command = ["-m", "benchmarks.baseline", "parse", BASELINE.resolve(), path]
    elif model := SYSTEMS[system]:
        command += ["--model", model.resolve()]
    seconds, peaks = zip(*(_process(command, cores) for _ in range(runs)), strict=True)
    return f"{statistics.median(seconds):.2f} s, peak {max(peaks):.0f} MB"


def command_line() -> None:
    rows = {
        10: [(name, 1) for name in systems()],
        100_000: [("baseline", 1), ("tiny", 1), ("default", 1), ("default", 2)],
    }
    with TemporaryDirectory() as folder:
        for turns, runs in rows.items():
            path = Path(folder, "log.txt")
            path.write_text("".join(_log(turns)), "utf-8")
            for name, cores in runs:
                if name in systems():
                    result = apart(_command, name, path, cores, 5 if turns == 10 else 1)
                    print(
                        f"command line, {turns:,} turns, {name}, {cores} core(s): {result}",
                        flush=True,
                    )


def _correction(rule: Any) -> str:
    corrector, seconds = silstm.Corrector(OFFICIAL, rule=rule), []
    test = split("nlpcc2018", "test").examples
    titles = {e.text[s.start : s.end] for e in test for s in e.spans if s.name == "song"}
    for title in ["热身", *sorted(titles)]:
        if not corrector.look_up("song", title, fuzzy=False).listed:
            started = time.perf_counter()
            corrector.correct("song", title)
            seconds.append(time.perf_counter() - started)
    return _spread(seconds[1:])


def correction() -> None:
    for rule in ("gated", "paper"):
        print(f"correcting an unlisted title, {rule}: {apart(_correction, rule)}")


def english() -> None:
    """One MixATIS_clean utterance through `dgm`, which `benchmarks.corpora` trains."""
    print(f"MixATIS_clean, dgm, parse: {apart(_english)}")


def _english() -> str:
    SYSTEMS["mixatis"] = MODELS / "mixatis"
    sessions = [[example.text] for example in split("mixatis_clean", "test").examples]
    with TemporaryDirectory() as empty:
        return _turn_by_turn("mixatis", "parse", sessions, Path(empty))


def training() -> None:
    """Whole commands on both cores. The log's line for each epoch gives its own time."""
    runs = {
        "160 smart-home examples": ["--data", EXAMPLES / "smart_home.yml"],
        "NLPCC, tiny": [
            *("--data", DATA / "nlpcc2018" / "corpus.train.txt"),
            *("--thesauri", OFFICIAL, "--config", "tiny"),
        ],
    }
    for name, options in runs.items():
        with TemporaryDirectory() as folder:
            seconds, _ = _process(
                ["-m", "silstm", "train", "--out", Path(folder, "m"), *options], 2
            )
            print(f"training, {name}: {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    parts = (
        short_turns,
        threads,
        long_turns,
        large_thesauri,
        correction,
        evaluation,
        command_line,
        english,
        training,
    )
    run_parts({part.__name__.replace("_", "-"): part for part in parts})
