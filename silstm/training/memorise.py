"""Keeping the user's labels, so that each example parses as it was labelled."""

import logging
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence

from silstm.config import Config
from silstm.runtime.features import Featuriser
from silstm.runtime.memorised import LabelledRequest, LabelledSlot, Labels, Memorised
from silstm.runtime.spec import Spec
from silstm.text.tokens import Tokens
from silstm.training.data.examples import TrainingExample, numbered
from silstm.types import Example

_MOST_LISTED = 20

log = logging.getLogger("silstm")


def memorise(
    examples: Sequence[Example], spec: Spec, config: Config, older: Memorised | None
) -> Memorised | None:
    """The labels that no other example contradicts, over those that a base model kept."""
    if len(examples) > config.training.memorise:
        return None
    split = Featuriser(spec).split
    found: dict[str, dict[int | None, list[tuple[list[LabelledRequest], Example]]]]
    found = defaultdict(lambda: defaultdict(list))
    for example, turn in zip(examples, numbered(examples, spec), strict=True):
        tokens, cell = split(turn.text), turn.memory if config.features.memory else None
        found[tokens.symbols][cell].append((_requests(turn, tokens, spec), example))
    memorised, contradicted = Memorised(dict(older.entries) if older else {}), []
    for symbols, contexts in found.items():
        labels: Labels = {}
        for cell, readings in contexts.items():
            if all(other == readings[0][0] for other, _ in readings):
                requests = labels[cell] = readings[0][0]
                if len(requests) > 1:  # such a turn is long enough to need no context
                    labels.setdefault(None, requests)
            else:
                contradicted.append([example for _, example in readings])
        memorised.put(symbols, labels)
    _list(contradicted)
    return memorised


def _requests(turn: TrainingExample, tokens: Tokens, spec: Spec) -> list[LabelledRequest]:
    def in_tokens(start: int, end: int) -> tuple[int, int]:
        return bisect_right(tokens.ends, start), bisect_left(tokens.starts, end)

    parts = turn.parts or [(0, len(turn.text))] * len(turn.intents)
    requests = [
        LabelledRequest(intent, *in_tokens(*part), [])
        for intent, part in zip(turn.intents, parts, strict=True)
    ]
    for span in turn.spans:
        first, last = in_tokens(span.start, span.end)
        around = [r for r in requests if r.first <= first < r.last]
        owners = [r for r in around if span.name in spec.allowed[r.intent]] or around
        if span.request is not None and span.request < len(requests):
            owners = [requests[span.request]]
        if first < last and owners:
            value = None if span.value == turn.heard(span) else span.value
            owners[0].slots.append(LabelledSlot(spec.slot_number(span.name), first, last, value))
    return [request for request in requests if request.first < request.last]


def _list(contradicted: list[list[Example]]) -> None:
    if not contradicted:
        return
    lines = [
        f"  {group[0].text}: " + "; ".join(f"{e.path}, line {e.line}" for e in group[:4])
        for group in contradicted[:_MOST_LISTED]
    ]
    if len(contradicted) > _MOST_LISTED:
        lines.append(f"  and {len(contradicted) - _MOST_LISTED} more")
    log.warning(
        "These turns have different labels in the same context, so the network decides them:\n%s",
        "\n".join(lines),
    )
