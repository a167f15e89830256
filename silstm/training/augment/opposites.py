"""Intents that are each other's opposites, as 打开 and 关闭 are, learn from each other's turns."""

import random
from collections import Counter
from functools import cached_property
from math import hypot
from typing import NamedTuple

from silstm.training.augment.base import Generator, raised
from silstm.training.augment.word_noise import core_of, object_of, whole_words
from silstm.training.data.examples import TrainingExample
from silstm.training.speech import speech

_MOST = 0.4  # for each real turn, where the data is scarce
_LEAST_SHARE = 0.35  # of an intent's turns that have a word of its pole
_LEAST_LIKENESS = 0.5  # of what is left of two intents' turns without those words
_MOST_READ = 200  # of an intent's turns
_HINTED = 0.4


class _Pair(NamedTuple):
    intent: int
    words: tuple[str, ...]
    opposite: int
    opposite_words: tuple[str, ...]
    hints: list[str]  # other ways to ask for the opposite


class Opposites(Generator):
    """A turn with its action turned round, so that the action alone tells the two apart."""

    @property
    def applies(self) -> bool:
        return self.data.is_chinese and bool(self._pairs)

    def count(self) -> int:
        paired = sum(len(self.data.commands[pair.intent]) for pair in self._pairs)
        share = raised(self.weight, _MOST, self.data.scarcity)
        return int(share * self.data.epoch_size * paired / len(self.data.examples))

    @cached_property
    def _pairs(self) -> list[_Pair]:
        """Intents of opposite poles, each more like the other than like any third."""
        pairs = []
        for one, other in speech().opposites:
            poles = tuple(one[0].split()), tuple(other[0].split())
            ones, others = (self._topics(words, poles[0] + poles[1]) for words in poles)
            likeness = {(a, b): _cosine(ones[a], others[b]) for a in ones for b in others if a != b}
            alike = {pair: score for pair, score in likeness.items() if score >= _LEAST_LIKENESS}
            for (a, b), score in alike.items():
                if all(score >= rival for (x, y), rival in alike.items() if x == a or y == b):
                    pairs += [
                        _Pair(a, poles[0], b, poles[1], other[1:]),
                        _Pair(b, poles[1], a, poles[0], one[1:]),
                    ]
        return pairs

    def _topics(self, words: tuple[str, ...], both: tuple[str, ...]) -> dict[int, Counter[str]]:
        """The intents that lean to `words`, each with its turns' slots and other characters."""
        topics = {}
        for intent, group in self.data.commands.items():
            said = [
                [match[0] in words for match in whole_words(e, both)] for e in group[:_MOST_READ]
            ]
            ours, theirs = sum(map(any, said)), sum(not all(found) for found in said)
            if ours >= _LEAST_SHARE * len(said) and theirs <= ours / 5:
                characters = "".join(core_of(example).wording for example in group[:_MOST_READ])
                topics[intent] = Counter(c for c in characters if c not in "".join(both) + "把的*")
                topics[intent].update(span.name for e in group[:_MOST_READ] for span in e.spans)
        return topics

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        pair = rng.choice(self._pairs)
        example = rng.choice(self.data.commands[pair.intent])
        found = list(whole_words(example, pair.words))
        allowed = self.data.spec.allowed[pair.opposite]
        if (
            len(found) > 1
            or example.implied
            or any(span.name not in allowed for span in example.spans)
        ):
            return None
        turned = example._replace(intents=(pair.opposite,), memory=None)
        if not found:
            names_action = any(word in example.text for word in pair.words)
            return None if names_action else self._with_antonym(turned, rng)
        thing = object_of(turned, *found[0].span())
        if pair.hints and thing.text and rng.random() < _HINTED:
            turned = thing.surrounded(*rng.choice(pair.hints).split("{}"))
        else:
            turned = turned.spliced(*found[0].span(), rng.choice(pair.opposite_words))
        return self.data.varied(turned, rng)

    def _with_antonym(self, example: TrainingExample, rng: random.Random) -> TrainingExample | None:
        """For a turn that names no action, but one quality."""
        others = {
            word: opposite.split()
            for poles in speech().antonyms
            for words, opposite in (poles, poles[::-1])
            for word in words.split()
        }
        found = list(whole_words(example, tuple(others)))
        if len(found) != 1:
            return None
        turned = example.spliced(*found[0].span(), rng.choice(others[found[0][0]]))
        return self.data.varied(turned, rng)


def _cosine(one: Counter[str], other: Counter[str]) -> float:
    sizes = hypot(*one.values()) * hypot(*other.values())
    return sum(one[key] * other[key] for key in one.keys() & other.keys()) / (sizes or 1)
