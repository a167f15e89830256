import pytest

from silstm.evaluation import compare
from silstm.formats.inline import parse_markup
from silstm.types import Corpus, Example, Intent, Slot, Turn


def _example(line, session=None):
    """`a#b markup`. The slot `city:to@1` has the role `to`, and is the second request's."""
    label, _, marked = line.partition(" ")
    text, marks = parse_markup(marked)
    spans = []
    for span in marks:
        name, _, request = span.name.partition("@")
        name, _, role = name.partition(":")
        spans.append(
            span._replace(name=name, role=role or None, request=int(request) if request else None)
        )
    return Example(text, tuple(filter(None, label.split("#"))), tuple(spans), session)


def _turn(line, confidence=0.9):
    example = _example(line)
    slots = {
        s: Slot(s.name, example.text[s.start : s.end], s.value, s.start, s.end, role=s.role)
        for s in example.spans
    }
    intents = [
        Intent(name, confidence, slots=tuple(slots[s] for s in slots if s.request == request))
        for request, name in enumerate(example.intents or [None])
    ]
    return Turn(example.text, tuple(intents), tuple(slots.values()), parse_confidence=confidence)


@pytest.fixture
def score():
    """Compare (gold, predicted[, confidence]) lines of one session, each `intent markup`."""

    def run(*rows, tagged=False, from_file=False, out_of_scope="OTHERS"):
        gold = Corpus([_example(row[0], "s1") for row in rows], tagged=tagged)
        predicted = [_example(row[1]) if from_file else _turn(*row[1:]) for row in rows]
        return compare(gold, predicted, out_of_scope=out_of_scope)

    return run
