"""Speech as people really talk: hard driver turns, negated commands, several requests in a turn.

python -m benchmarks.speech [PART...]

The driver turns and the car's negated commands are model-written and model-labelled.
"""

import json
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import silstm
from benchmarks import domains
from benchmarks.common import DATA, OFFICIAL, ON_DEV, run_parts, show, trained
from silstm.formats import read_corpus
from silstm.types import Corpus, Turn

WRITTEN = Path(__file__).parent / "data"
HISTORIES = (None, "放一首青花瓷", "导航去机场", "给妈妈打电话")
REQUESTS = ("request_count_accuracy", "single_requests_whole", "joint_accuracy", "slot_f1")


def driver_turns() -> list[dict[str, Any]]:
    path = WRITTEN / ("driver_turns_dev.jsonl" if ON_DEV else "driver_turns.jsonl")
    return list(map(json.loads, path.read_text("utf-8").splitlines()))


def heard(nlu: silstm.Pipeline, case: dict[str, Any]) -> tuple[Turn, bool]:
    """The parse after the case's history, and whether each request and its slots are right."""
    session = nlu.session()
    for text in case["history"]:
        session.parse(text)
    turn = session.parse(case["text"], expect=case["expect"])
    found = [
        (intent.name, sorted([slot.name, slot.text] for slot in intent.slots))
        for intent in turn.intents
        if intent.name != nlu.out_of_scope
    ]
    return turn, found == [(each["intent"], sorted(each["slots"])) for each in case["requests"]]


def drivers() -> None:
    """Only totals are printed, so that the set stays unseen."""
    nlu, cases = silstm.load(), driver_turns()
    results = [heard(nlu, case) for case in cases]
    kinds, bins = defaultdict(list), defaultdict(list)
    for case, (turn, right) in zip(cases, results, strict=True):
        kinds[case["kind"]].append(right)
        bins[min(int(10 * turn.parse_confidence), 9)].append(right - turn.parse_confidence)
    idle = [right for case, (_, right) in zip(cases, results, strict=True) if not case["requests"]]
    sure = [right for turn, right in results if turn.parse_confidence >= 0.9]
    figures = {
        "wholly_right": sum(right for _, right in results) / len(cases),
        "acted_wrongly": 1 - sum(idle) / len(idle),
        "accuracy_when_sure": sum(sure) / max(len(sure), 1),
        "parse_calibration_error": sum(abs(sum(gaps)) for gaps in bins.values()) / len(cases),
    }
    show(f"{len(cases)} driver turns", [figures], list(figures))
    print(", ".join(f"{kind} {sum(rights)}/{len(rights)}" for kind, rights in kinds.items()))


def half_of(name: str) -> list[str]:
    """The odd lines of a file of real speech are for tuning, and the even ones for reporting."""
    return (DATA / "speech" / name).read_text("utf-8").splitlines()[0 if ON_DEV else 1 :: 2]


def overheard_lines() -> list[str]:
    return half_of("overheard.txt")


def functions_of(
    nlu: silstm.Pipeline, texts: list[str], history: str | None = None
) -> list[tuple[str, ...]]:
    """The requests in scope of each text, parsed in a session of its own after `history`."""
    sessions = [[history, text] if history else [text] for text in texts]
    turns = (session[-1] for session in nlu.parse_sessions(sessions))
    return [tuple(intent.name for intent in turn.intents if intent.in_scope) for turn in turns]


def acted(nlu: silstm.Pipeline, texts: list[str], history: str | None = None) -> float:
    return sum(map(bool, functions_of(nlu, texts, history))) / len(texts)


def overheard(model: str | Path = "builtin") -> None:
    nlu = silstm.load(model)
    runs = [{"acted": acted(nlu, overheard_lines(), history)} for history in HISTORIES]
    show("overheard speech: alone, and after music, a route and a call", runs, ["acted"])


def misheard(model: str | Path = "builtin") -> None:
    """A recogniser's real errors in requests for one singer or song."""
    nlu, rows = (
        silstm.load(model, thesauri=OFFICIAL),
        [r.split("\t") for r in half_of("misheard.tsv")],
    )
    right = 0
    for text, _, slot, name in rows:
        turn = nlu.parse(text)
        slots = [(found.name, found.value) for found in turn.slots]
        right += turn.intent == "music.play" and slots == [(slot, name)]
    show(f"{len(rows)} misheard turns", [{"recovered": right / len(rows)}], ["recovered"])


def negation() -> None:
    """The car domain's data has no negated or reported command that does nothing."""
    texts = (
        (WRITTEN / f"car_inaction{'_dev' if ON_DEV else ''}.txt").read_text("utf-8").splitlines()
    )
    models = [domains.model("car", seed=seed) for seed in range(3)]
    runs = [
        {"acted": sum(m.parse(t).intent is not None for t in texts) / len(texts)} for m in models
    ]
    show(f"{len(texts)} negated or reported car commands", runs, ["acted"])


def mac_slu(config: str) -> None:
    train, test = (read_corpus([DATA / "mac_slu" / f"{name}.jsonl"]) for name in ("train", "test"))
    if ON_DEV:
        examples = train.examples
        train = Corpus([example for number, example in enumerate(examples) if number % 4])
        test = Corpus(examples[::4])
    nlu = trained(f"mac-slu-{config}", train, config=config)
    show(f"MAC-SLU, {config}", [silstm.evaluate(nlu, test).metrics], REQUESTS)


if __name__ == "__main__":
    run_parts(
        {
            "drivers": drivers,
            "overheard": overheard,
            "misheard": misheard,
            "negation": negation,
            "mac-slu": partial(mac_slu, "default"),
            "mac-slu-dgm": partial(mac_slu, "dgm"),
        }
    )
