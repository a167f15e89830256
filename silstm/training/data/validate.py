"""Checks on training data: what cannot be learned stops the run, and what is merely odd warns."""

import logging
from collections import Counter
from collections.abc import Sequence

from silstm.config import Config
from silstm.errors import DataError
from silstm.runtime.spec import Spec
from silstm.text.normalise import match_key
from silstm.training.data.examples import to_lessons
from silstm.types import MAX_TURN_CHARACTERS, Example

log = logging.getLogger("silstm")


def usable(examples: Sequence[Example], config: Config) -> list[Example]:
    """The examples that hold any words."""
    for example in examples:
        problem = None
        if example.intents is None:
            problem = "the turn has no label; give it an intent, or pass the file as --unlabelled"
        elif len(example.text) > MAX_TURN_CHARACTERS:
            problem = f"the turn is over the limit of {MAX_TURN_CHARACTERS} characters; split it"
        elif len(set(example.intents)) > 1 and config.network.backend != "dgm":
            problem = "the turn has several intents; train with --config dgm, or keep one"
        if problem:
            raise DataError.at(example.path, example.line, problem)
    kept = [example for example in examples if match_key(example.text)]
    if not any(example.intents for example in kept):
        raise DataError("the data holds no turn with an intent; see docs/formats.md")
    return kept


def warn_of_oddities(examples: Sequence[Example], spec: Spec) -> None:
    """One warning for all that is normal in real data, but worth knowing."""
    lessons = to_lessons(examples, spec)
    counts = Counter(intent for lesson in lessons for intent in lesson.intents)
    first: dict[tuple[str, int | None], set[int]] = {}
    lonely, clashing, slotted = [], [], []
    for example, lesson in zip(examples, lessons, strict=True):
        if any(intent and counts[intent] == 1 for intent in lesson.intents):
            lonely.append(example)
        labels = set(lesson.intents)
        if first.setdefault((match_key(lesson.text), lesson.memory), labels) != labels:
            clashing.append(example)
        if len(example.spans) > len(lesson.spans):
            slotted.append(example)
    kinds = {
        "intents with one example": lonely,
        "turns whose text has another label in the same context": clashing,
        "turns with slots but no intent, whose slots are ignored": slotted,
    }
    notes = [
        f"{kind}: {len(found)} (the first is {found[0].path}, line {found[0].line})"
        for kind, found in kinds.items()
        if found
    ]
    if notes:
        log.warning("Training goes on, but the data has %s", "; ".join(notes))
