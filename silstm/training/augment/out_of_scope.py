"""Speech that belongs to no intent, for data that has few or no examples of it."""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from silstm.runtime.spec import Spec
from silstm.text.normalise import match_key
from silstm.training.augment.slot_values import babble, common_words, misheard
from silstm.training.data.examples import Lesson

PHRASES = Path(__file__).parents[1] / "phrases"
_ENOUGH_FOR_NAMES = 50


@cache
def phrases() -> list[str]:
    """Model-written side talk, and requests from many domains."""
    files = ("chatter.txt", "requests.txt")
    return [line for name in files for line in (PHRASES / name).read_text("utf-8").splitlines()]


def grams(text: str) -> set[str]:
    return {text[place : place + size] for size in (1, 2) for place in range(len(text))}


class Negatives:
    def __init__(self, lessons: Sequence[Lesson], spec: Spec) -> None:
        self._spaced = spec.tokens == "words"
        self._texts = [lesson.text for lesson in lessons if lesson.intents[0]]
        self._known = {match_key(text) for text in self._texts}
        # Whether a lone name or word is a command is for the data to say, if it has such a label.
        self._names = sum(lesson.intents == (0,) for lesson in lessons) < _ENOUGH_FOR_NAMES
        labels: dict[str, set[tuple[int, ...]]] = defaultdict(set)
        for lesson in lessons:
            labels[lesson.text].add(lesson.intents if lesson.memory else ())
        self._ambiguous = [
            text for text, seen in labels.items() if len(seen) > 2 and () not in seen
        ]
        self._telling = telling_grams(lessons, phrases(), pairs=0.04, singles=0.15, elsewhere=0.015)
        self.phrases = [] if self._spaced else [p for p in phrases() if self._unrelated(p)]

    def __call__(self, rng: random.Random) -> Lesson | None:
        if self._ambiguous and rng.random() < 0.01:  # 取消, with nothing to cancel
            return Lesson(rng.choice(self._ambiguous), (0,), memory=rng.randrange(2))
        text = self._scrambled(rng) if self._spaced else self._draw(rng)
        key = match_key(text)
        return Lesson(text, (0,)) if key and key not in self._known else None

    def _unrelated(self, text: str) -> bool:
        return not grams(text) & self._telling

    def _draw(self, rng: random.Random) -> str:
        kind = rng.random() * (1 if self._names else 0.5)
        if kind < 0.08:
            return self._scrambled(rng)
        if kind < 0.3 and self.phrases:
            text = rng.choice(self.phrases)
            if rng.random() < 0.3:  # a fragment, as when the microphone opens late
                start = rng.randrange(len(text))
                text = text[start : start + rng.randint(2, 8)]
            return text
        if kind < 0.35:  # talk that merely touches on a command
            talk, command = rng.choice(phrases()), rng.choice(self._texts)
            place, start = rng.randint(2, max(len(talk), 2)), rng.randrange(len(command))
            return talk[:place] + command[start : start + 3] + talk[place:] + babble(2, rng)
        if kind < 0.5:
            text = babble(rng.choice((3, 4, 5, 6, 9)), rng)
        elif kind < 0.65:
            text = babble(rng.choice((1, 1, 2)), rng)
        elif kind < 0.93:  # someone's name
            one, other = rng.choices(common_words(("nr", "nrfg")), k=2)
            text = rng.choice((one[0], one[0], one[-1], *"阿小")) + other[-rng.choice((1, 1, 2)) :]
        elif kind < 0.97:
            text = "".join(rng.choices(string.ascii_lowercase, k=rng.randint(1, 6)))
        else:
            text = str(rng.randrange(10 ** rng.randint(1, 4)))
        text = misheard(text, rng) if rng.random() < 0.3 else text
        return text if self._unrelated(text) else ""

    def _scrambled(self, rng: random.Random) -> str:
        """Tokens from several turns, in no order."""
        texts = rng.choices(self._texts, k=6)
        if self._spaced:
            return " ".join(rng.choice(text.split()) for text in texts[: rng.randint(2, 6)])
        tokens = list("".join(texts))
        return "".join(rng.sample(tokens, min(len(tokens), rng.randint(2, 9))))


def telling_grams(
    lessons: Sequence[Lesson],
    speech: Sequence[str],
    *,
    pairs: float,
    singles: float,
    elsewhere: float,
) -> set[str]:
    """Pairs and single characters that are common in some intent, yet rare in `speech` at large.

    A text that holds one may well be a command of this very domain, so it is no negative.
    """
    everywhere = Counter(gram for text in speech for gram in grams(text))
    by_intent: dict[int, list[str]] = defaultdict(list)
    for lesson in lessons:
        by_intent[lesson.intents[0]].append(lesson.text)
    by_intent.pop(0, None)
    return {
        gram
        for texts in by_intent.values()
        for gram, count in Counter(gram for text in texts for gram in grams(text)).items()
        if count >= len(texts) * (pairs if len(gram) > 1 else singles)
        and everywhere[gram] < len(speech) * elsewhere
    }
