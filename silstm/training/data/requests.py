"""Finding where each request of a labelled turn is spoken, when its file does not say."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from silstm.model.forms import form_reader
from silstm.text.function_words import CONJUNCTIONS
from silstm.text.tokens import split_characters
from silstm.training.data.examples import shifted
from silstm.training.speech import any_connective
from silstm.types import Example, Span

_PAUSE = r"[,，;；。!！?？]\s*"
_LIKELY = 0.5
_POSSIBLE = 0.01  # enough, where the labels say that a request starts in this gap


def with_parts(examples: Sequence[Example]) -> list[Example]:
    """The same examples, with the stretches of their requests wherever those can be told."""
    owners: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for span in example.spans if len(example.intents or ()) == 1 else ():
            owners[span.name].update(example.intents or ())
    return [
        replace(e, parts=_parts(e, owners)) if len(e.intents or ()) > 1 and not e.parts else e
        for e in examples
    ]


def single_requests(example: Example) -> list[Example]:
    """Each request of a turn whose stretches are known, as a turn of its own."""
    return [
        replace(
            example,
            text=example.text[start:end],
            intents=(intent,),
            spans=shifted(
                (
                    s._replace(request=None)
                    for s in example.spans
                    if start <= s.start and s.end <= end
                ),
                -start,
            ),
            arguments=example.arguments and example.arguments[n : n + 1],
            carried=example.carried[n : n + 1],
            session=None,
            parts=(),
        )
        for n, (intent, (start, end)) in enumerate(
            zip(example.intents or (), example.parts, strict=False)
        )
    ]


def _parts(example: Example, owners: dict[str, set[str]]) -> tuple[tuple[int, int], ...]:
    intents = example.intents or ()
    own: list[list[Span]] = [[] for _ in intents]
    for span in example.spans:
        takers = [n for n, intent in enumerate(intents) if intent in owners[span.name]]
        if span.request is not None or len(takers) == 1:
            own[takers[0] if span.request is None else span.request].append(span)
    cuts = _joints(example, 1, len(example.text) - 1)
    if all(own):
        gaps = [(before[-1].end, after[0].start) for before, after in pairwise(own)]
        if any(start > end for start, end in gaps):
            return ()
        cuts = [cut for gap in gaps if (cut := _cut_between(example, *gap)) is not None]
    elif len(cuts) != len(intents) - 1:
        chances = _cut_chances(example)
        cuts = sorted(place for place, chance in chances.items() if chance > _LIKELY)
    if len(cuts) != len(intents) - 1:
        return ()
    parts = tuple(pairwise([0, *cuts, len(example.text)]))
    in_order = all(
        a <= s.start < b for (a, b), spans in zip(parts, own, strict=True) for s in spans
    )
    return parts if in_order else ()


def _joints(example: Example, start: int, end: int) -> list[int]:
    """The places of the pauses and the connectives, outside slots, between `start` and `end`."""
    joint = re.compile(f"(?:{_PAUSE}|{any_connective()})+")
    return [
        found.start()
        for found in joint.finditer(example.text, start, end)
        if not any(span.start < found.end() and found.start() < span.end for span in example.spans)
    ]


def _cut_between(example: Example, start: int, end: int) -> int | None:
    """Between two requests' slots: at a joint, or else where the form network finds it likeliest.

    None where they share their words, as in 天窗和车窗都关上.
    """
    if joints := _joints(example, start, end):
        return joints[0]
    if example.text.isascii():
        return start
    if example.text[start:end] in CONJUNCTIONS:
        return None
    chances = {n: chance for n, chance in _cut_chances(example).items() if start <= n <= end}
    best = max(chances, key=chances.__getitem__, default=None)
    return best if best and chances[best] > _POSSIBLE else None


def _cut_chances(example: Example) -> dict[int, float]:
    """For each place outside the slots, the probability that a request starts there."""
    tokens = split_characters(example.text)
    (reading,) = form_reader()([example.text], [tokens], [True])
    return {
        place: chance
        for place, chance in zip(
            tokens.starts, reading.cuts.tolist() if reading else (), strict=False
        )
        if place and not any(span.start < place < span.end for span in example.spans)
    }
