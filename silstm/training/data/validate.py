"""Checks on training data: what cannot be learned stops the run, and what is merely odd warns."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from silstm.config import Config
from silstm.errors import DataError
from silstm.model.spec import Spec
from silstm.text.normalise import match_key
from silstm.training.data.examples import numbered
from silstm.types import MAX_TURN_CHARACTERS, Example

log = logging.getLogger("silstm")


def usable(examples: Sequence[Example], config: Config) -> list[Example]:
    """The examples that hold any words, less rules' fixed slots, which have no text to tag."""
    takes_several = config.network.boundaries or config.network.backend == "dgm"
    for example in examples:
        problem = None
        if example.intents is None:
            problem = "the turn has no label; give it an intent, or pass the file as --unlabelled"
        elif len(example.text) > MAX_TURN_CHARACTERS:
            problem = f"the turn is over the limit of {MAX_TURN_CHARACTERS} characters; split it"
        elif len(set(example.intents)) > 1 and not takes_several:
            problem = "the turn has several intents; train with --config dgm, or keep one"
        if problem:
            raise DataError.at(example.path, example.line, problem)
    kept = [
        replace(example, spans=tuple(span for span in example.spans if span.start < span.end))
        for example in examples
        if match_key(example.text)
    ]
    if not any(example.intents for example in kept):
        raise DataError("the data holds no turn with an intent; see docs/formats.md")
    return kept


def warn_of_oddities(examples: Sequence[Example], spec: Spec) -> None:
    """One warning for all that is normal in real data, but worth knowing."""
    turns = numbered(examples, spec)
    counts = Counter(intent for turn in turns for intent in turn.intents)
    first: dict[tuple[str, int | None], set[int]] = {}
    lonely, clashing, slotted, uncut = [], [], [], []
    for example, turn in zip(examples, turns, strict=True):
        if any(intent and counts[intent] == 1 for intent in turn.intents):
            lonely.append(example)
        labels = set(turn.intents)
        if first.setdefault((match_key(turn.text), turn.memory), labels) != labels:
            clashing.append(example)
        if len(example.spans) > len(turn.spans):
            slotted.append(example)
        if len(labels) > spec.max_intents and not turn.parts:
            uncut.append(example)
    kinds = {
        "intents with one example": lonely,
        "turns whose text has another label in the same context": clashing,
        "turns with slots but no intent, whose slots are ignored": slotted,
        "turns whose requests cannot be told apart, from which only dgm learns intents": uncut,
    }
    notes = [
        f"{kind}: {len(found)} (the first is {found[0].path}, line {found[0].line})"
        for kind, found in kinds.items()
        if found
    ]
    if notes:
        log.warning("Training goes on, but the data has %s", "; ".join(notes))
