import json
from pathlib import Path

import pytest
from rapidfuzz import fuzz, process

from silstm.text.normalise import match_key
from silstm.training.speech import PHRASES

BENCHMARKS = Path(__file__).parents[2] / "benchmarks" / "data"
# For each held-out file, the similarity in percent from which a turn counts as a shipped phrase.
# The built-in model learns labelled phrases of the driver turns' own domain, so near ones count.
HELD_OUT = {
    "driver_turns.jsonl": 80,
    "answers.jsonl": 100,
    "car_inaction.txt": 100,
    "consent_test.tsv": 100,
    "conversations_car.jsonl": 100,
    "conversations_travel.jsonl": 100,
    "unasked.jsonl": 100,
}


def held_out_turns(name):
    lines = (BENCHMARKS / name).read_text("utf-8").splitlines()
    if not name.endswith(".jsonl"):
        return [line.split("\t")[0] for line in lines]
    return [turn["text"] for row in map(json.loads, lines) for turn in row.get("turns", [row])]


def text_of(line):
    """A labelled line has its session first."""
    return match_key(line.split("\t")[1] if "\t" in line else line)


@pytest.mark.parametrize(("name", "similarity"), HELD_OUT.items())
def test_no_held_out_turn_is_among_the_shipped_phrases(name, similarity):
    lines = [
        line for path in PHRASES.glob("*.txt") for line in path.read_text("utf-8").splitlines()
    ]
    shipped = list(filter(None, set(map(text_of, lines))))
    # Numbers alone, so that a failure shows nobody the held-out text.
    shared = [
        number
        for number, text in enumerate(held_out_turns(name), 1)
        if process.extractOne(match_key(text), shipped, scorer=fuzz.ratio, score_cutoff=similarity)
    ]
    assert shared == []
