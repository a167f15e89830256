"""Turns with several requests, composed from turns with one."""

import random
from collections.abc import Sequence
from functools import cache, cached_property
from math import inf

from silstm.text.words import dictionary
from silstm.training.augment.base import Generator, draw, raised
from silstm.training.augment.inaction import draw_negator
from silstm.training.augment.word_noise import core_of
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample, shifted
from silstm.training.speech import speech

MOST_COMPOSED = 3

# For each real turn, where the data is scarce. DGM also has to learn to count the intents.
_MOST = {"si-lstm": 0.3, "dgm": 1.0}
_SAME_INTENT = 0.3
_WITH_UNRELATED, _NEGATED = 0.15, 0.35  # the second is a share of the first
_REPEATED = 0.08
_UNCONNECTED = 0.05  # in a spaced language; a comma that is stuck to a word is no token
_ALONE = 0.15  # a later request by itself, connective and all, as it is parsed once it is cut off


@cache
def fillers() -> list[str]:
    """jieba's conjunctions and common adverbs, to teach that a connective may be any of them."""
    least = {"c": 10, "d": 1000, "f": 5000, "t": 3000, "y": 100}
    return [
        word
        for word, count, part in dictionary()
        if count >= least.get(part, inf) and not {*word} & {*"不别没未勿莫甭无"}
    ]


class Compose(Generator):
    @property
    def applies(self) -> bool:
        return bool(self.data.commands) and (self._cuts or self.data.spec.max_intents > 1)

    @property
    def _cuts(self) -> bool:
        """Whether the model cuts a turn into requests, so that an intent may come twice."""
        return self.data.config.network.boundaries

    def count(self) -> int:
        data = self.data
        most = _MOST[data.config.network.backend]
        usual = int(raised(self.weight, most, data.scarcity) * data.epoch_size)
        if data.config.network.backend != "dgm":
            return usual
        # Taking the data's turns apart must not lose their mixes, nor its rare intents' share.
        return max(usual, min(len(self._mixes), data.config.training.small_data))

    @cached_property
    def _mixes(self) -> list[tuple[int, ...]]:
        commands = self.data.commands
        return [mix for mix in self.data.mixes if all(intent in commands for intent in mix)]

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        parts = [self.data.varied(part, rng) for part in self.choose(rng)]
        if len({part.text for part in parts}) < max(len(parts), 2):
            return None
        if self._cuts and rng.random() < _ALONE:
            return parts[0].surrounded(self._connective(rng))._replace(memory=None)
        if self._cuts and rng.random() < _REPEATED:
            return self._repeated(parts[0], rng)
        if self._cuts and self.data.negatives and rng.random() < _WITH_UNRELATED:
            place, text = rng.randrange(len(parts)), rng.choice(self.data.negatives)
            if self.data.config.augment.negated and rng.random() < _NEGATED:
                text = draw_negator(rng) + core_of(parts[place]).text
            parts[place] = TrainingExample(text, OUT_OF_SCOPE)
        if self.data.is_chinese:
            parts = [core_of(part) if rng.random() < 0.4 else part for part in parts]
        return self._joined(parts, rng)

    def choose(self, rng: random.Random) -> list[TrainingExample]:
        """The more mixes of intents the data has, the more often one of those is filled afresh."""
        commands, mixes = self.data.commands, self._mixes
        if rng.random() < len(mixes) / (len(mixes) + len(self.data.examples) / 10):
            return [rng.choice(commands[intent]) for intent in rng.choice(mixes)]
        # Rare intents are drawn more often than their share.
        weights = {intent: len(group) ** 0.75 for intent, group in commands.items()}
        chosen: list[TrainingExample] = []
        for _ in range(rng.choice((2, 2, 2, MOST_COMPOSED))):
            # Without slots, an intent said twice is one request, repeated.
            if self._cuts and chosen and chosen[-1].spans and rng.random() < _SAME_INTENT:
                chosen.append(rng.choice(commands[chosen[-1].intents[0]]))
            elif weights:
                del weights[intent := draw(weights, rng)]
                chosen.append(rng.choice(commands[intent]))
        return chosen

    def _repeated(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        """A speaker who starts again still makes one request, and the last try has its slots."""
        before_slots = example.spans[0].start if example.spans else len(example.text)
        end = rng.choice((before_slots, len(example.text)))
        first_try = example.text[:end]
        return example.surrounded(first_try if self.data.is_chinese else f"{first_try} ")

    def _joined(self, parts: Sequence[TrainingExample], rng: random.Random) -> TrainingExample:
        """A connective belongs to the request that follows it."""
        whole = TrainingExample("", ())
        for part in parts:
            start = len(whole.text)
            part = part.surrounded(self._connective(rng) if start else "")
            whole = TrainingExample(
                whole.text + part.text,
                whole.intents + part.intents,
                whole.spans + shifted(part.spans, start),
                parts=(*whole.parts, (start, start + len(part.text))),
            )
        return whole

    def _connective(self, rng: random.Random) -> str:
        if not self.data.is_chinese:
            return " " if rng.random() < _UNCONNECTED else rng.choice(speech().spaced_connectives)
        choices = {" ": 5.5, rng.choice(fillers()): 1, rng.choice(speech().connectives): 3.5}
        return draw(choices, rng)
