"""Variations of the slot values, so that a model learns the sentence around a value."""

import random

from silstm.training.augment.base import Variation, raised
from silstm.training.augment.slot_values import misheard
from silstm.training.data.examples import TrainingExample

_MOST_SWAPPED, _MOST_NOVEL = 0.7, 0.6


class SwapValues(Variation):
    """Other values: from the data, from the thesauri, or at `augment.novel_values`, invented."""

    def chance(self, example: TrainingExample) -> float:
        share = raised(self.weight, _MOST_SWAPPED, self.material.scarcity) if example.spans else 0
        # Which bare names are commands is for the data to say, if there is enough of it.
        return share * self.material.scarcity if example.bare else share

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        material = self.material
        novelty = raised(material.config.augment.novel_values, _MOST_NOVEL, material.scarcity)
        return example.with_values(
            lambda span, _: material.values.another(example, span, novelty, rng)
        )


class Homophones(Variation):
    """Values as a recogniser mishears them."""

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        spec = self.material.spec
        return example.with_values(
            lambda span, text: (
                text if spec.without_role(span.name) in spec.slot_types else misheard(text, rng)
            )
        )
