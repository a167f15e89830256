"""Turns with several requests, taken apart so that training can recompose them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from silstm.training.augment.multi_intent import MOST_COMPOSED
from silstm.training.data.examples import shifted
from silstm.training.speech import any_connective
from silstm.types import Example

_JOINT = re.compile(any_connective())


def taken_apart(examples: Sequence[Example]) -> list[Example]:
    """Drop from each turn the requests that the data also holds alone, until none is left.

    What remains of a turn may be a new request, which takes others apart in its turn. A corpus
    that repeats a few sentences in many combinations comes down to those sentences.
    """
    kept: list[Example] = []
    pending: list[Example] = []
    for example in examples:
        intents = example.intents or ()
        is_plain_mix = 1 < len(set(intents)) == len(intents) <= MOST_COMPOSED and not example.parts
        composed = example.session is None and is_plain_mix
        (pending if composed else kept).append(example)
    alone = {(e.text, e.intents) for e in kept if len(e.intents or ()) == 1}
    parts = []
    while any(rests := [_remainder(example, alone) for example in pending]):
        pending = [rest or whole for rest, whole in zip(rests, pending, strict=True)]
        for part in pending:
            if len(part.intents or ()) == 1 and (part.text, part.intents) not in alone:
                alone.add((part.text, part.intents))
                parts.append(part)
        pending = [example for example in pending if len(example.intents or ()) > 1]
    # A cut at a request's own "and" leaves a part that still holds another whole request.
    intents = tuple({intent for _, labels in alone for intent in labels or ()})
    for part in parts:
        others = tuple(intent for intent in intents if (intent,) != part.intents)
        if not _remainder(replace(part, intents=others), alone):
            kept.append(part)
    return kept + pending


def _remainder(example: Example, alone: set[tuple[str, tuple[str, ...] | None]]) -> Example | None:
    """The turn without its first or its last request, if one of them is in `alone`."""
    text, intents = example.text, example.intents or ()
    for joint in _JOINT.finditer(text, 1, len(text) - 1):
        end, start = joint.span()
        if any(span.start < start and span.end > end for span in example.spans):
            continue
        for known, first, last in ((text[:end], start, len(text)), (text[start:], 0, end)):
            for intent in intents:
                if (known, (intent,)) in alone:
                    spans = (span for span in example.spans if first <= span.start < last)
                    return replace(
                        example,
                        text=text[first:last],
                        intents=tuple(other for other in intents if other != intent),
                        spans=shifted(spans, -first),
                    )
    return None
