"""Speech that belongs to no intent, for data that has few or no examples of it."""

import random
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from silstm.model.memory import cell_of
from silstm.text.normalise import match_key
from silstm.training.augment.base import Generator, draw
from silstm.training.augment.slot_values import babble, common_words, misheard
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample
from silstm.training.speech import everyday_phrases, phrases

PLENTY_OUT_OF_SCOPE = 270  # from so many such turns, out of scope is learned as an intent
_AMPLE = 0.5  # of the weight: the share of the data that generated turns then make them up to
_HALVING = 100  # so many real turns halve the generated ones
_ENOUGH_FOR_NAMES = 50  # such turns: from here, the data says whether a lone name is a command


def grams(text: str) -> set[str]:
    return {text[place : place + size] for size in (1, 2) for place in range(len(text))}


def telling_grams(
    examples: Sequence[TrainingExample],
    speech: Sequence[str],
    *,
    pairs: float = 0.04,
    singles: float = 0.15,
    elsewhere: float = 0.015,
) -> set[str]:
    """Pairs and single characters that are common in some intent, yet rare in `speech` at large.

    A text that holds one may well be a command of this very domain, so it is no negative.
    """
    everywhere = Counter(gram for text in speech for gram in grams(text))
    by_intent: dict[int, list[str]] = defaultdict(list)
    for example in examples:
        by_intent[example.intents[0]].append(example.text)
    by_intent.pop(0, None)
    return {
        gram
        for texts in by_intent.values()
        for gram, count in Counter(gram for text in texts for gram in grams(text)).items()
        if count >= len(texts) * (pairs if len(gram) > 1 else singles)
        and everywhere[gram] < len(speech) * elsewhere
    }


class OutOfScope(Generator):
    @property
    def applies(self) -> bool:
        return self.count() > 0

    def count(self) -> int:
        data = self.data
        real = len(data.by_intent.get(0, ()))
        if real >= PLENTY_OUT_OF_SCOPE:
            return int(self.weight * _AMPLE * data.epoch_size) - real
        shortage = 1 / (1 + (real / _HALVING) ** 2)
        return int(super().count() * shortage * (1 - data.scarcity / 2))

    @cached_property
    def _commands(self) -> list[str]:
        return [example.text for example in self.data.examples if example.intents[0]]

    @cached_property
    def _known(self) -> set[str]:
        return set(map(match_key, self._commands))

    @cached_property
    def _telling(self) -> set[str]:
        return telling_grams(self.data.examples, everyday_phrases())

    @cached_property
    def _context_bound(self) -> list[str]:
        """Texts such as 取消, whose intent is always another and always comes from the history."""
        labels: dict[str, set[tuple[int, ...]]] = defaultdict(set)
        for example in self.data.examples:
            labels[example.text].add(example.intents if example.memory else ())
        return [text for text, seen in labels.items() if len(seen) > 2 and () not in seen]

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        if self._context_bound and rng.random() < 0.01:
            memory = cell_of(0, interrupted=rng.random() < 0.5)
            return TrainingExample(rng.choice(self._context_bound), OUT_OF_SCOPE, memory=memory)
        text = self.text(rng)
        if not match_key(text) or match_key(text) in self._known:
            return None
        return self.data.varied(TrainingExample(text, OUT_OF_SCOPE), rng)

    def text(self, rng: random.Random) -> str:
        """Empty where what was drawn may be a command after all."""
        if not self.data.is_chinese:
            return self._scrambled(rng)
        kinds = {self._scrambled: 4.0, self._touching: 3, self._babble: 12}
        if self.data.negatives:
            kinds |= {self._phrase: 55, self._fragment: 10}
        if len(self.data.by_intent.get(0, ())) < _ENOUGH_FOR_NAMES:
            kinds |= {self._word: 6, self._name: 8, self._characters: 2}
        return draw(kinds, rng)(rng)

    def _unrelated(self, text: str, rng: random.Random) -> str:
        text = misheard(text, rng) if rng.random() < 0.3 else text
        return "" if grams(text) & self._telling else text

    def _phrase(self, rng: random.Random) -> str:
        return rng.choice(self.data.negatives)

    def _fragment(self, rng: random.Random) -> str:
        """As when the microphone opens late."""
        text = self._phrase(rng)
        start = rng.randrange(len(text))
        return text[start : start + rng.randint(2, 8)]

    def _touching(self, rng: random.Random) -> str:
        """Talk that merely touches on a command."""
        talk, command = rng.choice(phrases("chatter")), rng.choice(self._commands)
        place, start = rng.randint(2, max(len(talk), 2)), rng.randrange(len(command))
        return talk[:place] + command[start : start + 3] + talk[place:] + babble(2, rng)

    def _babble(self, rng: random.Random) -> str:
        return self._unrelated(babble(rng.choice((3, 4, 5, 6, 9)), rng), rng)

    def _word(self, rng: random.Random) -> str:
        return self._unrelated(babble(rng.choice((1, 1, 2)), rng), rng)

    def _name(self, rng: random.Random) -> str:
        one, other = rng.choices(common_words(("nr", "nrfg")), k=2)
        name = rng.choice((one[0], one[0], one[-1], *"阿小")) + other[-rng.choice((1, 1, 2)) :]
        return self._unrelated(name, rng)

    def _characters(self, rng: random.Random) -> str:
        alphabet = rng.choice((string.ascii_lowercase, string.digits))
        return self._unrelated("".join(rng.choices(alphabet, k=rng.randint(1, 5))), rng)

    def _scrambled(self, rng: random.Random) -> str:
        """Tokens from several turns, in no order."""
        texts = rng.choices(self._commands, k=6)
        if not self.data.is_chinese:
            return " ".join(rng.choice(text.split()) for text in texts[: rng.randint(2, 6)])
        tokens = list("".join(texts))
        return "".join(rng.sample(tokens, min(len(tokens), rng.randint(2, 9))))
