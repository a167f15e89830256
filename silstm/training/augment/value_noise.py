"""Other slot values, and a recogniser's errors, so that a model learns the sentence as a whole."""

import random
from collections import defaultdict
from functools import cache

from silstm.text.pinyin import split_fuzzily, syllable, tables
from silstm.training.augment.base import Variation, raised
from silstm.training.augment.slot_values import misheard
from silstm.training.data.examples import TrainingExample

_MOST_SWAPPED, _MOST_NOVEL = 0.7, 0.6
_ERROR_RATES = (0.15, 0.6)  # the least and the most of a misheard turn's characters
_COMMON = 1500  # a recogniser writes common characters


class SwapValues(Variation):
    """Other values: from the data, from the thesauri, or at `augment.novel_values`, invented."""

    def chance(self, example: TrainingExample) -> float:
        share = raised(self.weight, _MOST_SWAPPED, self.data.scarcity) if example.spans else 0
        # Which bare names are commands is for the data to say, if there is enough of it.
        return share * self.data.scarcity if example.bare else share

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        data = self.data
        novelty = raised(data.config.augment.novel_values, _MOST_NOVEL, data.scarcity)
        return example.with_values(lambda span, _: data.values.another(example, span, novelty, rng))


class Homophones(Variation):
    """Values as a recogniser mishears them."""

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        spec = self.data.spec
        return example.with_values(
            lambda span, text: (
                text if spec.without_role(span.name) in spec.slot_types else misheard(text, rng)
            )
        )


@cache
def _by_sound() -> dict[tuple[str | None, str | None], str]:
    """Common characters by their fuzzy initial and final, and by either alone."""
    groups: dict[tuple[str | None, str | None], str] = defaultdict(str)
    for character in tables().common[:_COMMON]:
        initial, final = split_fuzzily(syllable(character))
        for key in ((initial, final), (initial, None), (None, final)):
            groups[key] += character
    return dict(groups)


def _near_sound(character: str, rng: random.Random) -> str:
    if character.isascii() or not (spelling := syllable(character)):
        return character
    initial, final = split_fuzzily(spelling)
    key = rng.choice([(initial, final), (initial, final), (initial, None), (None, final)])
    return rng.choice(_by_sound().get(key, character))


class Misheard(Variation):
    """A whole turn as a weak recogniser writes it: 夏一首 for 下一首."""

    @property
    def applies(self) -> bool:
        return self.data.is_chinese

    def chance(self, example: TrainingExample) -> float:
        # Nothing would be left to tell a bare name by, nor a command for another thing.
        if example.bare or example.inaction:
            return 0
        return self.weight if example.spans else self.weight / 3  # spans are lost far sooner

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        spec, rate = self.data.spec, rng.uniform(*_ERROR_RATES)
        typed = [s for s in example.spans if spec.without_role(s.name) in spec.slot_types]
        exact = {place for span in typed for place in range(span.start, span.end)}
        text = "".join(
            _near_sound(character, rng) if rng.random() < rate and n not in exact else character
            for n, character in enumerate(example.text)
        )
        made = example._replace(text=text).with_values(lambda _, heard: heard)
        return made._replace(garbled=made.wording != example.wording)
