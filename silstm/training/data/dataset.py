"""Examples ready to train on: a sampler of each epoch's turns, and a batcher of them."""

import random
from dataclasses import dataclass

from silstm.lexicon import Lexicon
from silstm.lexicon.forms import patterns
from silstm.model.features.featuriser import Featuriser
from silstm.model.features.pieces import Pieces
from silstm.model.features.seen import SeenValues
from silstm.training.augment.base import TrainingSet
from silstm.training.augment.sampler import Sampler
from silstm.training.augment.slot_values import lone_values
from silstm.training.data.batching import Batch, Batcher, Lists
from silstm.training.data.examples import OUT_OF_SCOPE, TrainingExample
from silstm.types import Entry

_PLAIN_BATCH = 512


@dataclass
class Dataset:
    data: TrainingSet
    sampler: Sampler
    batcher: Batcher
    featuriser: Featuriser  # as the model will parse with it

    def epoch(self, rng: random.Random) -> list[Batch]:
        size = self.data.config.training.batch_size
        return self.batcher.batches(self.sampler.epoch(rng), size, rng)

    def plain_epoch(self, rng: random.Random) -> list[Batch]:
        """One with each labelled turn as it was written, and no thesaurus entry hidden."""
        examples = self.sampler.epoch(rng, plain=True)
        if self.data.config.network.refusal:
            negatives = [TrainingExample(text, OUT_OF_SCOPE) for text in self.data.negatives]
            examples = [*map(self._weighed, examples), *self.sampler.with_histories(negatives, rng)]
        return self.batcher.unthinned().batches(examples, _PLAIN_BATCH, rng)

    def _weighed(self, example: TrainingExample) -> TrainingExample:
        """An example's many variations together count about as much as one negative."""
        if example.inaction:
            return example._replace(weight=0)
        is_repeated = example.soft is None and example.intents != OUT_OF_SCOPE
        return example._replace(weight=min(1, 2 * (1 - self.data.scarcity)) if is_repeated else 0.5)


def build_dataset(
    data: TrainingSet, lexicons: list[Lexicon], pieces: Pieces | None, older: SeenValues | None
) -> Dataset:
    """`older` are the values that a base model saw."""
    spec, features = data.spec, data.config.features
    unlisted = {
        slot: values
        for slot, values in data.values.seen.items()
        if slot not in (*data.lexicon.slots, *spec.slot_types, *spec.roles) and features.thesauri
    }
    # jieba's place names say nothing of the data, so a model may keep them in any case.
    places = {} if spec.bundled_thesauri else data.values.places()
    kept = _hashed({slot: places[slot] for slot in places if slot in unlisted}, older)
    lone = lone_values(data.examples) if features.seen_values else None
    seen = _hashed(unlisted, kept) if features.seen_values else kept
    featuriser = Featuriser(spec, pieces, seen)
    lists = Lists(lexicons, Lexicon.of(unlisted), lone, kept)
    batcher = Batcher(spec, featuriser, lists, data.config.augment)
    return Dataset(data, Sampler(data), batcher, featuriser)


def _hashed(values: dict[str, list[str]], older: SeenValues | None) -> SeenValues | None:
    symbols = {
        slot: patterns(Entry(value, fuzzy=False) for value in own).exact
        for slot, own in values.items()
    }
    return SeenValues.of(symbols, older) if symbols else older
