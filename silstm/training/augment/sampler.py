"""An epoch's turns: the labelled ones, varied at random, and generated ones beside them."""

import random
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeVar

from silstm.model.memory import EMPTY, cell_count, cell_of, last_intent
from silstm.training.augment.answers import Answers
from silstm.training.augment.base import Augmenter, Generator, Mix, TrainingSet, Variation
from silstm.training.augment.follow_ups import FollowUps
from silstm.training.augment.inaction import Negated, Reported
from silstm.training.augment.multi_intent import Compose
from silstm.training.augment.near_misses import Complaints, NearMisses
from silstm.training.augment.opposites import Opposites
from silstm.training.augment.out_of_scope import OutOfScope
from silstm.training.augment.overheard import Overheard
from silstm.training.augment.self_correction import SelfCorrected
from silstm.training.augment.value_noise import Homophones, Misheard, SwapValues
from silstm.training.augment.word_noise import (
    Courtesy,
    Reorder,
    Shorten,
    StrayWords,
    Synonyms,
    UnknownWords,
)
from silstm.training.data.examples import TrainingExample
from silstm.types import MAX_TURN_CHARACTERS

A = TypeVar("A", bound=Augmenter)

# By their keys in a config's `augment` section. Variations apply in this order.
VARIATIONS: dict[str, type[Variation]] = {
    "swap_values": SwapValues,
    "homophones": Homophones,
    "stray_words": StrayWords,
    "unknown_words": UnknownWords,
    "synonyms": Synonyms,
    "reorder": Reorder,
    "shorten": Shorten,
    "courtesy": Courtesy,
    "misheard": Misheard,
}
GENERATORS: dict[str, type[Generator]] = {
    "opposites": Opposites,
    "complaints": Complaints,
    "near_misses": NearMisses,
    "compose": Compose,
    "out_of_scope": OutOfScope,
    "overheard": Overheard,
    "answers": Answers,
    "follow_ups": FollowUps,
    "negated": Negated,
    "reported": Reported,
    "self_corrected": SelfCorrected,
}
_WITH_HISTORY = 0.7  # of the turns from outside any session
_INTERRUPTED = 0.3
_MOST_REPEATS = 3


def _repeated_for_arguments(data: TrainingSet) -> list[TrainingExample]:
    """Where most turns label the intent alone, the others have all the arguments to teach."""
    labelled = [example for example in data.examples if example.spans or example.implied]
    names_only = sum(example.names_only for example in data.examples)
    return labelled * min(names_only // (len(labelled) or 1), _MOST_REPEATS)


class Sampler:
    def __init__(self, data: TrainingSet) -> None:
        self._data = data
        data.variations = list(self._listed(VARIATIONS).values())
        self._generators = self._listed(GENERATORS)
        self._kept: dict[Mix, float] = {(n,): data.share_kept(n) for n in data.by_intent if n}
        self._with_arguments = _repeated_for_arguments(data)

    def epoch(self, rng: random.Random, *, plain: bool = False) -> list[TrainingExample]:
        """With `plain`, each labelled turn is there as it was written, and no intent is boosted."""
        examples = [e for e in self._draw(rng, plain) if len(e.text) <= MAX_TURN_CHARACTERS]
        return self.with_histories(examples, rng)

    def with_histories(
        self, examples: Iterable[TrainingExample], rng: random.Random
    ) -> list[TrainingExample]:
        return [self._with_history(example, rng) for example in examples]

    def _listed(self, kinds: Mapping[str, type[A]]) -> dict[str, A]:
        weights = self._data.config.augment.model_dump()
        made = {n: kind(self._data, weights[n]) for n, kind in kinds.items() if weights[n]}
        return {name: augmenter for name, augmenter in made.items() if augmenter.applies}

    def _draw(self, rng: random.Random, plain: bool) -> Iterator[TrainingExample]:
        data, augment = self._data, self._data.config.augment
        copies, rest = divmod(data.epoch_size, len(data.examples))
        written = [e for e in data.examples if rng.random() < self._kept.get(e.intents, 1)]
        examples = written * copies + rng.sample(written, min(rest, len(written)))
        for group in () if plain else data.by_intent.values():
            examples += rng.choices(group, k=max(0, augment.balance - copies * len(group)))
        examples += [] if plain else self._with_arguments
        for number, example in enumerate(examples):
            if example.sampled and data.from_templates:
                example = data.from_templates(rng)
            is_as_written = plain and number < len(written)
            yield example if is_as_written else data.varied(example, rng)
        for generator in self._generators.values():
            yield from filter(None, (generator(rng) for _ in range(generator.count())))
        pool = data.pseudo_labelled
        yield from rng.sample(pool, min(len(pool), int(augment.distil * data.epoch_size)))

    def _with_history(self, example: TrainingExample, rng: random.Random) -> TrainingExample:
        """A turn from outside any session goes under a history from the data, or a random one."""
        data, memory = self._data, example.memory
        if memory is None and rng.random() < _WITH_HISTORY:
            memory = rng.choice(data.examples).memory
        if memory is None and rng.random() < _WITH_HISTORY:
            memory = rng.randrange(cell_count(len(data.spec.intents)))
        # Data with few out-of-scope turns seldom shows what follows one.
        if "out_of_scope" in self._generators and rng.random() < _INTERRUPTED:
            memory = cell_of(last_intent(memory or EMPTY), interrupted=True)
        return example._replace(memory=memory or EMPTY)
