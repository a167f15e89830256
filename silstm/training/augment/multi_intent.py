"""Turns with several requests, composed from turns with one."""

import random
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from math import inf

from silstm.runtime.spec import Spec
from silstm.text.words import dictionary
from silstm.training.data.examples import Lesson, shifted

Mix = tuple[int, ...]

MOST_COMPOSED = 3
CONNECTIVES = {
    "characters": (
        "然后",
        "再",
        "还有",
        "并且",
        "接着",
        "顺便",
        "另外",
        "然后再",
        "之后",
        "同时",
        "并",
        "对了",
    ),
    "words": (" and ", " and ", " and then ", " and also ", " , ", " then "),
}


@cache
def fillers() -> list[str]:
    """jieba's conjunctions and common adverbs, to teach that a connective may be any of them."""
    least = {"c": 10, "d": 1000, "f": 5000, "t": 3000, "y": 100}
    return [word for word, count, part in dictionary() if count >= least.get(part, inf)]


class Composer:
    def __init__(self, lessons: Sequence[Lesson], spec: Spec, mixes: Sequence[Mix]) -> None:
        """`mixes` are the intents of the data's own turns with several requests."""
        self._spec = spec
        labels: dict[str, set[tuple[int, ...]]] = defaultdict(set)
        for lesson in lessons:
            labels[lesson.text].add(lesson.intents)
        self._parts: dict[int, list[Lesson]] = defaultdict(list)
        for lesson in lessons:
            # A text with several labels depends on its history, which a composed turn lacks.
            if len(lesson.intents) == len(labels[lesson.text]) == 1 and lesson.intents[0]:
                self._parts[lesson.intents[0]].append(lesson)
        self._mixes = [mix for mix in mixes if all(intent in self._parts for intent in mix)]
        self._mixed = len(self._mixes) / (len(self._mixes) + len(lessons) / 10)

    def choose(self, rng: random.Random) -> list[Lesson]:
        """Turns of different intents. Rare intents are drawn more often than their share.

        The more mixes the data has, the more often one of those is filled afresh.
        """
        if rng.random() < self._mixed:
            return [rng.choice(self._parts[intent]) for intent in rng.choice(self._mixes)]
        weights = {intent: len(parts) ** 0.5 for intent, parts in self._parts.items()}
        count = min(rng.choice((2, 2, 2, 3)), len(weights), self._spec.max_intents)
        chosen = []
        for _ in range(count if count > 1 else 0):
            intent = rng.choices(list(weights), list(weights.values()))[0]
            del weights[intent]
            chosen.append(rng.choice(self._parts[intent]))
        return chosen

    def join(self, parts: Sequence[Lesson], rng: random.Random) -> Lesson:
        whole = Lesson("", ())
        for part in parts:
            before = whole.text + (self._connective(rng) if whole.text else "")
            whole = Lesson(
                before + part.text,
                whole.intents + part.intents,
                whole.spans + shifted(part.spans, len(before)),
                parts=(*whole.parts, (len(before), len(before) + len(part.text))),
            )
        return whole

    def _connective(self, rng: random.Random) -> str:
        kind = rng.random()
        if self._spec.tokens == "words":
            return " " if kind < 0.05 else rng.choice(CONNECTIVES["words"])
        if kind < 0.4:
            return " "
        if kind < 0.8:
            return "".join(rng.choices(fillers(), k=rng.choice((1, 1, 2))))
        return rng.choice(CONNECTIVES["characters"])
