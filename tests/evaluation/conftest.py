import pytest

from silstm.evaluation import compare
from silstm.formats.inline import parse_markup, split_intents
from silstm.types import Corpus, Example, Intent, Slot, Turn


def _example(line, session=None):
    label, _, marked = line.partition(" ")
    text, spans = parse_markup(marked)
    return Example(text, split_intents(label), spans, session)


def _turn(line, confidence):
    example = _example(line)
    intents = [Intent(name, confidence) for name in example.intents or [None]]
    slots = [
        Slot(name, example.text[start:end], value, start, end)
        for name, start, end, value in example.spans
    ]
    return Turn(example.text, tuple(intents), tuple(slots))


@pytest.fixture
def score():
    """Compare (gold, predicted[, confidence]) lines of one session, each `intent markup`."""

    def run(*rows, tagged=False, from_file=False, out_of_scope="OTHERS"):
        gold = Corpus([_example(row[0], "s1") for row in rows], tagged=tagged)
        predicted = [
            _example(line) if from_file else _turn(line, *rest or [0.9]) for _, line, *rest in rows
        ]
        return compare(gold, predicted, out_of_scope=out_of_scope)

    return run
