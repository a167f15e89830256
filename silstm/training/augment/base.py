"""What every augmenter is, and what it may draw on."""

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

from silstm.config import Config
from silstm.lexicon import Lexicon
from silstm.model.spec import Spec
from silstm.training.augment.slot_values import Values
from silstm.training.augment.things import Things, usual_terms
from silstm.training.calls.topics import Topics
from silstm.training.data.examples import TrainingExample

T = TypeVar("T")
Mix = tuple[int, ...]  # the intents of a turn with several requests


@dataclass
class TrainingSet:
    """The data of one run, with the views of it that several augmenters share."""

    examples: Sequence[TrainingExample]
    spec: Spec
    config: Config
    lexicon: Lexicon
    pseudo_labelled: Sequence[TrainingExample] = ()  # by a teacher or a base model
    mixes: Sequence[Mix] = ()
    negatives: Sequence[str] = ()  # everyday phrases that are surely none of the data's intents
    # Draws a fresh example, where the data has templates.
    from_templates: Callable[[random.Random], TrainingExample] | None = None
    topics: Topics | None = None  # if the model learns follow-ups
    variations: list["Variation"] = field(default_factory=list)

    @property
    def is_chinese(self) -> bool:
        return self.spec.tokens == "characters"

    @property
    def epoch_size(self) -> int:
        return max(len(self.examples), self.config.training.small_data)

    @property
    def scarcity(self) -> float:
        """From 0 towards 1: the fewer the examples, the more each is repeated and has to vary."""
        return 1 - len(self.examples) / self.epoch_size

    def share_kept(self, intent: int) -> float:
        """Past `augment.undersample` times the mean, an intent's turns count as a square root.

        Among hundreds of intents, the few that data collection favoured would drown the rest.
        """
        sizes = [len(group) for number, group in self.by_intent.items() if number]
        most = self.config.augment.undersample * sum(sizes) / max(len(sizes), 1)
        size = len(self.by_intent.get(intent, ()))
        return float((most / size) ** 0.5) if 0 < most < size else 1.0

    def scarcity_of(self, example: TrainingExample) -> float:
        """A rare intent's examples are repeated too, however much other data there is."""
        size = len(self.by_intent.get(example.intents[0], ())) if example.intents[0] else 0
        least = self.config.augment.balance
        return max(self.scarcity, 1 - size / least if 0 < size < least else 0)

    @cached_property
    def values(self) -> Values:
        return Values(self.examples, self.spec, self.lexicon)

    @cached_property
    def things(self) -> Things:
        examples = [e for intent, group in self.by_intent.items() if intent for e in group]
        listed = [name for names in self.values.listed.values() for name in names]
        listed += usual_terms(self.pseudo_labelled)  # what a base model acts on
        return Things(examples, listed, self.topics or Topics(self.examples, self.spec))

    @cached_property
    def by_intent(self) -> dict[int, list[TrainingExample]]:
        """The turns that hold one request."""
        groups = defaultdict(list)
        for example in self.examples:
            if len(example.intents) == 1:
                groups[example.intents[0]].append(example)
        return dict(groups)

    @cached_property
    def commands(self) -> dict[int, list[TrainingExample]]:
        """The requests that are in scope whatever came before them, by intent."""
        labels: dict[str, set[tuple[int, ...]]] = defaultdict(set)
        for example in self.examples:
            labels[example.text].add(example.intents)
        groups = {
            intent: [e for e in group if len(labels[e.text]) == 1 and not e.bare and e.stands_alone]
            for intent, group in self.by_intent.items()
        }
        return {intent: group for intent, group in groups.items() if intent and group}

    def draw_command(self, rng: random.Random) -> TrainingExample:
        """Rare intents are drawn more often than their share."""
        groups, weights = self._weighted_commands
        return rng.choice(rng.choices(groups, cum_weights=weights)[0])

    @cached_property
    def _weighted_commands(self) -> tuple[list[list[TrainingExample]], list[float]]:
        groups = list(self.commands.values())
        return groups, list(accumulate(len(group) ** 0.5 for group in groups))

    def varied(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        for variation in () if example.parts else self.variations:
            if rng.random() < variation.chance(example):
                example = variation(example, rng)
        return example


class Augmenter:
    """`weight` is its number in the config. `applies` is false where the data gives it no work."""

    def __init__(self, data: TrainingSet, weight: float) -> None:
        self.data, self.weight = data, weight

    @property
    def applies(self) -> bool:
        return True


class Variation(Augmenter):
    """Changes a turn and keeps its meaning. Its weight is the share of the turns that it gets."""

    def chance(self, example: TrainingExample) -> float:
        return self.weight

    def __call__(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        raise NotImplementedError


class Generator(Augmenter):
    """Makes new turns. Its weight is how many it tries to make for each real turn."""

    def count(self) -> int:
        return int(self.weight * self.data.epoch_size)

    def __call__(self, rng: random.Random) -> TrainingExample | None:
        raise NotImplementedError


def draw(weights: Mapping[T, float], rng: random.Random) -> T:
    return rng.choices(list(weights), list(weights.values()))[0]


def raised(share: float, most: float, scarcity: float) -> float:
    """A share that grows towards `most` as the data grows scarce. One that is off stays off."""
    return share + max(most - share, 0) * scarcity if share else 0.0
