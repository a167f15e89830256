"""What a new model starts from: its config, its first weights, and what it inherits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from silstm.config import Config, Settings, changed, load_config, named_settings
from silstm.correction import Gate
from silstm.errors import ConfigError
from silstm.files import StrPath
from silstm.model.features.featuriser import Featuriser
from silstm.model.features.seen import SeenValues
from silstm.model.memorised import Memorised
from silstm.model.spec import Spec
from silstm.networks import Network
from silstm.networks.embeddings import CharacterEmbedding, WordEmbedding
from silstm.networks.encoders import FineTunedEncoder
from silstm.networks.small_encoder import PRETRAINED
from silstm.networks.weights import read_weights
from silstm.training.augment.base import TrainingSet
from silstm.training.augment.out_of_scope import PLENTY_OUT_OF_SCOPE
from silstm.training.data.dataset import Dataset
from silstm.training.data.examples import TrainingExample
from silstm.training.data.schema import is_spaced, out_of_scope_name
from silstm.training.gate import fit_gate
from silstm.training.ngram_svm import fit_vote
from silstm.types import Example

_EPOCHS, _PLENTY = 16, 18_000  # from scratch
_FINE_TUNING_EPOCHS, _LONG_EPOCHS, _MIDDLING = 8, 10, 5000
_VECTOR_DEVIATION = 0.3
_RARELY = 0.02  # of the turns
_FEW_WORDINGS, _LONG_TAIL = 30, 1 / 3  # the second is a share of the intents


class Start:
    """A fresh model's. `transfer.extend.Extension` is that of a model with a base."""

    spec: Spec | None = None
    thesauri: Path | None = None
    seen: SeenValues | None = None
    memorised: Memorised | None = None
    templates: Path | None = None
    confidence: list[float] | None = None
    slow_layers: tuple[str, ...] = ("encoder.pretrained.",)  # they learn at the pretrained rate

    def config(
        self, source: StrPath, overrides: Iterable[str], examples: Sequence[Example]
    ) -> Config:
        """The user's config, over another named one where the small encoder cannot serve it."""
        config = load_config(source, overrides := list(overrides))
        spaced = is_spaced(examples, config)
        if config.network.encoder == "pretrained" and (name := _in_its_place(config, spaced)):
            config = load_config(source, overrides, beneath=named_settings(name))
            if config.network.encoder == "pretrained":
                raise ConfigError(
                    "network.encoder is pretrained, which reads Chinese characters and has a shape "
                    "of its own; choose convolutional or recurrent, or leave the shape alone"
                )
        elif spaced and config.network.backend == "dgm":
            config = load_config(source, overrides, fitted=_fitted_dgm(examples, config))
        if spaced and config.network.backend != "dgm":
            config = changed(config, network={"boundaries": False})
        if not spaced and _count_out_of_scope(examples, config) < PLENTY_OUT_OF_SCOPE:
            return config
        # With so many such turns to learn from, out of scope is best one more intent.
        return changed(config, network={"refusal": False})

    def pseudo_labelled(self, data: TrainingSet, seed: int) -> list[TrainingExample]:
        return []

    @torch.no_grad()
    def initialise(self, network: Network, data: TrainingSet, seed: int) -> None:
        encoder, config = network.encoder, data.config
        if isinstance(encoder, FineTunedEncoder):
            encoder.pretrained.load_pretrained()
        elif config.features.word2vec:
            embedding = encoder.embedding
            is_scarce = len(data.examples) < config.training.warm_start
            if is_scarce and isinstance(embedding, CharacterEmbedding):
                _start_from_pretrained_characters(embedding)
            else:
                _start_from_word2vec(embedding, data, seed)

    def fit_vote(self, network: Network, dataset: Dataset, seed: int) -> None:
        fit_vote(network, dataset, seed)

    def gate(self, examples: Sequence[Example], data: TrainingSet, seed: int) -> Gate:
        spec = data.spec
        if spec.rule == "paper":
            return Gate.default()
        seen = [
            (spec.without_role(s.name), e.text[s.start : s.end], s.value)
            for e in examples
            for s in e.spans
        ]
        # The built-in model's corpus is public.
        keeps_unlisted = data.config.features.seen_values or spec.bundled_thesauri
        return fit_gate(data.lexicon, seen, seed, keeps_unlisted=keeps_unlisted)


def scheduled(config: Config, turns: int) -> Config:
    """The config with its number of epochs, if it leaves that to the data."""
    if config.training.epochs:
        return config
    if config.network.encoder == "pretrained":
        if turns < _MIDDLING:
            return changed(config, training={"epochs": _FINE_TUNING_EPOCHS})
        # A long run can afford larger batches, which are quicker for each turn.
        size = 2 * config.training.batch_size
        return changed(config, training={"epochs": _LONG_EPOCHS, "batch_size": size})
    # Middling data needs up to twice the epochs and dropout. Small data is repeated instead.
    stretch = max(1, min(2 * turns, _PLENTY) / max(turns, config.training.small_data))
    dropout = min(config.network.dropout * stretch, max(config.network.dropout, 0.5))
    return changed(
        config,
        training={"epochs": round(_EPOCHS * stretch)},
        network={"dropout": round(dropout, 2)},
    )


def _fitted_dgm(examples: Sequence[Example], config: Config) -> Settings:
    """What plenty of turns in a spaced language decide."""
    if len(examples) < config.training.small_data:
        return {}
    network: Settings = {}
    features: Settings = {}
    if sum(len(example.intents or ()) > 1 for example in examples) < _RARELY * len(examples):
        network["boundaries"] = False  # more cuts would be at a request's own "and" than true ones
    alone = {(e.intents, e.text) for e in examples if len(e.intents or ()) == 1}
    wordings = Counter(intents for intents, _ in alone).values()
    if sum(count < _FEW_WORDINGS for count in wordings) > _LONG_TAIL * len(wordings):
        # Rare intents show too few of their slots and values for lists of either to help.
        network["rectify"], features["seen_values"] = "off", False
    return {"network": network, "features": features}


def _count_out_of_scope(examples: Sequence[Example], config: Config) -> int:
    names = sorted({name for example in examples for name in example.intents or ()})
    name = out_of_scope_name(names, config, None)
    return sum(example.intents in ((), (name,)) for example in examples)


def _in_its_place(config: Config, spaced: bool) -> str | None:
    if config.network.pretrained:
        return "accurate"
    plain = load_config("default")
    has_own_shape = any(
        getattr(getattr(config, section), key) != getattr(getattr(plain, section), key)
        for section, keys in (
            ("network", ("embedding", "width", "dilations")),
            ("features", ("jieba", "spelling")),
        )
        for key in keys
    )
    # DGM's graph has a width of its own, whatever the encoder.
    return "tiny" if spaced or (has_own_shape and config.network.backend != "dgm") else None


def _start_from_pretrained_characters(embedding: CharacterEmbedding) -> None:
    """The principal components of the small encoder's character vectors."""
    known = read_weights(PRETRAINED)["characters.table.weight"].float()
    known = known - known.mean(0)
    table = embedding.table.weight
    size = min(table.shape[1], known.shape[1])
    vectors = known @ torch.linalg.eigh(known.T @ known).eigenvectors[:, -size:]
    table[: len(known), :size] = vectors * (_VECTOR_DEVIATION / 2 / vectors.std())


def _start_from_word2vec(
    embedding: CharacterEmbedding | WordEmbedding, data: TrainingSet, seed: int
) -> None:
    """Learn vectors for the tokens, and for jieba's words if they are read, on training text."""
    from gensim.models import Word2Vec

    featuriser, table = Featuriser(data.spec), embedding.table.weight
    sentences = []
    for text in sorted({example.text for example in data.examples}):
        tokens = featuriser.split(text)
        inputs = featuriser.inputs([text], [tokens], tokens.symbols + "\n", len(tokens.symbols), ())
        ids = inputs["ids"][0].reshape(len(tokens.symbols), -1)
        sentences.append(ids[:, 0].tolist())
        if data.spec.jieba:
            words = ids[:, 1]
            sentences.append(words[np.diff(words, prepend=-1) != 0].tolist())
    model = Word2Vec(
        sentences,
        vector_size=table.shape[1],
        window=3,
        min_count=1,
        sg=1,
        epochs=8,
        workers=1,
        seed=seed,
    )
    vectors = torch.from_numpy(model.wv.vectors)
    vectors = vectors - vectors.mean(0)
    scale = _VECTOR_DEVIATION / vectors.std(correction=0).clamp_min(0.05)
    table[model.wv.index_to_key] = vectors * scale
