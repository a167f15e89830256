"""Keeping the user's labels, so that each example parses as it was labelled."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

from silstm.config import Config
from silstm.model.features.featuriser import Featuriser
from silstm.model.memorised import LabelledRequest, LabelledSlot, Labels, Memorised
from silstm.model.memory import EMPTY
from silstm.model.spec import Spec
from silstm.text.marks import marked_symbols
from silstm.text.tokens import Tokens
from silstm.training.calls.alignment import unsaid
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample, numbered
from silstm.types import Arguments, Example

_MOST_LISTED = 20

log = logging.getLogger("silstm")


class _Reading(NamedTuple):
    requests: list[LabelledRequest]
    turn: TrainingExample
    example: Example


_Contexts = dict[int | None, list[_Reading]]  # one text's, by the memory cell before it


def memorise(
    examples: Sequence[Example], spec: Spec, config: Config, older: Memorised | None
) -> Memorised | None:
    """The labels that no other example contradicts, over those that a base model kept."""
    if len(examples) > config.training.memorise:
        return None
    split = Featuriser(spec).split
    found: dict[str, _Contexts] = defaultdict(lambda: defaultdict(list))
    for example, turn in zip(examples, numbered(examples, spec), strict=True):
        if not turn.stands_alone or turn.names_only or example.context_only:
            continue  # its arguments depend on more than the memory cell, or are not known
        tokens, cell = split(turn.text), turn.memory if config.features.memory else None
        found[marked_symbols(turn.text, tokens)][cell].append(
            _Reading(_requests(example, turn, tokens, spec), turn, example)
        )
    memorised, contradicted = deepcopy(older) or Memorised(), []
    for symbols, contexts in found.items():
        if None in contexts and EMPTY in contexts:  # a turn outside any session has no history
            contexts[EMPTY] += contexts[None]
        labels: Labels = {}
        for cell, readings in contexts.items():
            if _agree(readings):
                labels[cell] = readings[0].requests
            else:
                contradicted.append([reading.example for reading in readings])
        every = [reading for readings in contexts.values() for reading in readings]
        if _agree(every) and any(_needs_no_context(reading.turn) for reading in every):
            labels[None] = every[0].requests
        if None not in contexts:  # the base's labels stand in the other contexts that they name
            kept = memorised.get(symbols).items()
            labels |= {cell: old for cell, old in kept if cell not in (None, *contexts)}
        memorised.put(symbols, labels)
    _list(contradicted)
    return memorised


def _agree(readings: list[_Reading]) -> bool:
    return all(reading.requests == readings[0].requests for reading in readings)


def _needs_no_context(turn: TrainingExample) -> bool:
    """Several requests, or a command that was understood with nothing before it."""
    is_command = turn.intents != OUT_OF_SCOPE and not turn.bare
    return len(turn.intents) > 1 or (is_command and turn.memory == EMPTY)


def _requests(
    example: Example, turn: TrainingExample, tokens: Tokens, spec: Spec
) -> list[LabelledRequest]:
    parts = turn.parts or [(0, len(turn.text))] * len(turn.intents)
    arguments: list[Arguments | None] = [None] * len(turn.intents)
    if example.arguments and len(example.arguments) == len(arguments):
        arguments = [unsaid(example, request) for request in range(len(arguments))]
    requests = [
        LabelledRequest(intent, *tokens.covering(*part), [], own)
        for intent, part, own in zip(turn.intents, parts, arguments, strict=True)
    ]
    for span in turn.spans:
        first, last = tokens.covering(span.start, span.end)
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
        "These turns have different labels in the same context, so they cannot all hold:\n%s",
        "\n".join(lines),
    )
