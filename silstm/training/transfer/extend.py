"""Extending a base model with new data, without the base's own corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import torch

from silstm.config import AugmentConfig, Config, NetworkConfig, load_config, merge, named_settings
from silstm.correction import Gate
from silstm.errors import ConfigError, UsageError
from silstm.files import StrPath
from silstm.lexicon import Lexicon
from silstm.lexicon.forms import patterns
from silstm.model.features.seen import SeenValues
from silstm.model.features.vocabulary import character_rows
from silstm.model.folder import WEIGHTS, open_folder
from silstm.networks import Network, build_network
from silstm.networks.embeddings import CharacterTable
from silstm.networks.encoders import FineTunedEncoder
from silstm.networks.weights import read_weights
from silstm.text.tokens import split_characters
from silstm.training.augment.base import TrainingSet
from silstm.training.data.dataset import Dataset
from silstm.training.data.examples import TrainingExample
from silstm.training.export.stages import torch_pipeline
from silstm.training.initialize import Start
from silstm.training.ngram_svm import extend_vote
from silstm.training.transfer.replay import replayed
from silstm.types import Example

_SHAPE = ("features", "network", "classifier", "graph")
_NOT_SHAPE = (
    "dropout",
    "token_dropout",
    "embedding_scale",
    "int8",
    "word2vec",
    "seen_values",
    "fits",
)


def _other_shape(key: str, value: object) -> ConfigError:
    return ConfigError(
        f"{key} must stay the base's, {value!r}: an extended model keeps its shape. "
        "Leave out the key or the config that changes it, or train without --base"
    )


class Extension(Start):
    slow_layers = (
        *Start.slow_layers,
        *("encoder.context.", "encoder.embedding.sounds.", "encoder.mix.", "encoder.matches."),
        *("cnn.", "lstm.", "graph.", "boundaries.", "garbling."),
    )

    def __init__(self, model: StrPath) -> None:
        self._base = base = open_folder(model)
        if not (base.path / WEIGHTS).exists() or base.spec.tokens != "characters":
            raise UsageError(
                f"{base.path}: only a Chinese model without a Hugging Face encoder can be "
                "extended; train afresh on the old data and the new together"
            )
        # An older model's config may name augmenters that are gone.
        augment = {
            k: v for k, v in base.config["augment"].items() if k in AugmentConfig.model_fields
        }
        self._settings = base.config | {"augment": augment}
        self._config = Config.model_validate(self._settings)
        self._weights = read_weights(base.path / WEIGHTS)
        self.spec, self.thesauri, self.memorised = base.spec, base.thesauri, base.memorised
        self.templates, self.confidence = base.templates, base.spec.confidence
        seen = base.seen
        if isinstance(seen, Lexicon):  # as format 1 kept them
            seen = SeenValues.of({s: patterns(seen.entries(s)).exact for s in seen.slots}, None)
        self.seen = seen

    def config(
        self, source: StrPath, overrides: Iterable[str], examples: Sequence[Example]
    ) -> Config:
        """The base's config, then `configs/extend.yaml`, then the user's own settings."""
        inherited = self._settings | {"out_of_scope": "auto"}
        config = load_config(source, overrides, beneath=merge(inherited, named_settings("extend")))
        for section in _SHAPE:
            for key, value in getattr(self._config, section):
                if key not in _NOT_SHAPE and getattr(getattr(config, section), key) != value:
                    raise _other_shape(f"{section}.{key}", value)
        # The base's config stands in for a named one, which must not ask for another kind of model.
        named = load_config(source).network
        for key in ("backend", "pretrained"):
            value = getattr(config.network, key)
            if getattr(named, key) not in (value, getattr(NetworkConfig(), key)):
                raise _other_shape(f"network.{key}", value)
        return config

    def pseudo_labelled(self, data: TrainingSet, seed: int) -> list[TrainingExample]:
        """What the base's network says alone, uncalibrated, which the new one has to stay like."""
        base = self._base
        with torch.random.fork_rng([]):
            network = build_network(self._config, base.spec).eval()
        self._copy_weights(network)
        network.uncalibrate()
        lexicon = Lexicon.of(base.thesauri or {})
        nlu = torch_pipeline(network, base.featuriser, lexicon, None, "off")
        return replayed(nlu, replace(data, lexicon=lexicon), seed)

    def initialise(self, network: Network, data: TrainingSet, seed: int) -> None:
        self._copy_weights(network)
        # Replay could only blur the vectors of the characters that the new data lacks.
        table = next(m for m in network.modules() if isinstance(m, CharacterTable)).table.weight
        if not table.requires_grad:
            return
        free = torch.zeros(len(table), 1)
        for example in data.examples:
            free[character_rows(split_characters(example.text).symbols).tolist()] = 1
        on_device = cache(free.to)  # copied once, which a CUDA graph could not do
        table.register_hook(lambda gradient: gradient * on_device(gradient.device))

    def fit_vote(self, network: Network, dataset: Dataset, seed: int) -> None:
        extend_vote(network, self._weights, dataset, seed)

    def gate(self, examples: Sequence[Example], data: TrainingSet, seed: int) -> Gate:
        return self._base.gate

    @torch.no_grad()
    def _copy_weights(self, network: Network) -> None:
        """Into the front of each table; new labels keep fresh rows. The vote is fitted later."""
        if isinstance(network.encoder, FineTunedEncoder):  # a folder leaves out its frozen tables
            network.encoder.pretrained.load_pretrained()
        own = network.state_dict()
        for name, weights in self._weights.items():
            if not name.startswith("ngrams."):
                own[name][tuple(map(slice, weights.shape))] = weights
