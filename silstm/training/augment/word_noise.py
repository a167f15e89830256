"""Other wordings for a spaced language, so that a rare intent is not learnt as a few sentences."""

import random
import re
from collections.abc import Sequence

from silstm.runtime.spec import Spec
from silstm.training.data.examples import Lesson, shifted

_WORD_START = re.compile(r"(?<!\S)\S")
_WORD_IN_NAME = re.compile("[A-Z]?[a-z]+")


def named_intents(spec: Spec) -> list[Lesson]:
    """Each intent's name as a turn of its own, less the words that all the names share."""
    names = [[word.lower() for word in _WORD_IN_NAME.findall(n or "")] for n in spec.intents[1:]]
    own = [[word for word in words if not all(word in other for other in names)] for words in names]
    return [Lesson(" ".join(words), (intent,)) for intent, words in enumerate(own, 1) if words]


class StrayWords:
    """Puts one of the data's words into a turn, away from its slots, whose edges must stay sure."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        outside = (lesson.rewritten(lambda *_: " ").text for lesson in lessons)
        self._words = sorted({word for text in outside for word in text.split()})

    def __call__(self, lesson: Lesson, rng: random.Random) -> Lesson:
        text, spans = lesson.text, lesson.spans
        starts = (match.start() for match in _WORD_START.finditer(text))
        places = [n for n in starts if not any(s.start <= n <= s.end + 1 for s in spans)]
        if not (places and self._words):
            return lesson
        place, word = rng.choice(places), rng.choice(self._words) + " "
        before = tuple(span for span in spans if span.start < place)
        return lesson._replace(
            text=text[:place] + word + text[place:],
            spans=before + shifted(spans[len(before) :], len(word)),
        )
