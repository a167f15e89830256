"""Talk that a far microphone picks up: scraps of sentences, with many of the words misheard."""

import random
from functools import cached_property

from silstm.text.normalise import match_key
from silstm.training.augment.base import Generator, draw
from silstm.training.augment.slot_values import babble, common_words, misheard
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample
from silstm.training.speech import phrases

_SHORTEST = 3  # characters; anything shorter may well be a follow-up or an answer
_LONGEST_OF_COMMAND = 2  # characters; more could make a request


class Overheard(Generator):
    @property
    def applies(self) -> bool:
        return self.data.is_chinese and bool(self.data.commands)

    @cached_property
    def _talk(self) -> list[str]:
        """Not the data's own out-of-scope turns: a scrap of 别开窗 is a request."""
        return [*phrases("chatter"), *phrases("overheard")]

    @cached_property
    def _commands(self) -> set[str]:
        return {match_key(example.text) for example in self.data.examples if example.intents[0]}

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        kinds = {self._scrap: 8.0, self._words: 4, self._name: 2, self._number: 1}
        pieces = [draw(kinds, rng)(rng) for _ in range(rng.choice((1, 2, 2, 3, 4)))]
        if len(pieces) > 1 and rng.random() < 0.35:
            pieces.insert(rng.randrange(len(pieces) + 1), self._word_of_a_command(rng))
        text = "".join(pieces)
        for _ in range(rng.choice((0, 0, 1, len(text) // 3))):
            text = misheard(text, rng)
        is_talk = len(text) >= _SHORTEST and not text.isascii()
        if not is_talk or match_key(text) in self._commands:
            return None
        return TrainingExample(text, OUT_OF_SCOPE)

    def _scrap(self, rng: random.Random) -> str:
        text = rng.choice(self._talk)
        if rng.random() < 0.5:  # the microphone opens late, or closes early
            return text[-rng.randint(2, 6) :]
        return text[: rng.randint(2, 6)]

    def _words(self, rng: random.Random) -> str:
        return babble(rng.choice((1, 2, 3)), rng)

    def _name(self, rng: random.Random) -> str:
        return rng.choice(common_words((rng.choice(("n", "n", "ns", "nr", "nz")),)))

    def _number(self, rng: random.Random) -> str:
        return str(rng.randrange(10 ** rng.randint(1, 3))) + rng.choice(("", "", "个", "块", "号"))

    def _word_of_a_command(self, rng: random.Random) -> str:
        """A verb alone makes no request, and neither does a slot's value."""
        command = self.data.draw_command(rng)
        if command.spans and rng.random() < 0.4:
            return command.heard(rng.choice(command.spans))
        wording = command.wording
        start = rng.randrange(len(wording))
        return wording[start : start + rng.randint(1, _LONGEST_OF_COMMAND)].replace("*", "")
