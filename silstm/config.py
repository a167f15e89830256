"""Training configs: YAML files checked against a strict schema.

The schema's own values are the narrow network with no augmenter. Each named config in `configs/`
lists what it changes, and a user's file changes `default` unless it extends another.
"""

import os
from collections.abc import Iterable
from pathlib import Path
from reprlib import repr as brief
from typing import Annotated, Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from silstm.errors import ConfigError
from silstm.files import StrPath, bundled, read_text
from silstm.types import Rule, SlotType

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Size = Annotated[int, Field(gt=0)]
Amount = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=0)]
Settings = dict[str, Any]

_LONGEST_QUOTE = 200  # characters of a name in a message


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FeaturesConfig(_Section):
    tokens: Literal["auto", "characters", "words"] = "auto"
    jieba: bool = False
    word2vec: bool = True
    spelling: bool = True
    letters: Count = 0
    thesauri: bool = True
    seen_values: bool = False
    memory: bool = True


class NetworkConfig(_Section):
    backend: Literal["si-lstm", "dgm"] = "si-lstm"
    encoder: Literal["pretrained", "convolutional", "recurrent"] = "convolutional"
    pretrained: str = ""
    embedding: Size = 64
    embedding_scale: Amount = 0.1
    width: Annotated[int, Field(gt=0, multiple_of=8)] = 96
    head: Size = 96
    dilations: tuple[Size, ...] = (1, 2, 3)
    crf: Literal["constrained", "learned", "none"] = "constrained"
    rectify: Literal["mask", "penalty", "filter", "off"] = "mask"
    boundaries: bool = False
    refusal: bool = False
    garbling: bool = False
    dropout: Rate = 0.1
    token_dropout: Rate = 0.1
    int8: bool = True


class ClassifierConfig(_Section):
    reads: Literal["encoder", "vectors"] = "encoder"
    filters: Size = 48
    hidden: Size = 32
    ngrams: Amount = 1.5
    fits: Amount = 0.0
    tfidf: bool = False
    pooling: bool = False
    shared_names: bool = False


class GraphConfig(_Section):
    interaction: Literal["gat", "gcn", "sentence"] = "gat"
    alpha: Share = 0.05
    layers: Size = 2
    heads: Size = 4
    residual: bool = False
    decoder_layers: Annotated[int, Field(ge=0, le=2)] = 0
    intent_head: Literal["counted", "threshold"] = "counted"


class TrainingConfig(_Section):
    epochs: Count = 0  # 0 fits the schedule to the data
    batch_size: Size = 64
    learning_rate: Amount = 2e-3
    pretrained_learning_rate: Amount = 5e-5
    weight_decay: Amount = 0.01
    decay: bool = True
    slot_weight: Share = 0.5
    r_drop: Amount = 1.0
    averaging: bool = True
    held_out: Rate = 0.1
    rejoin: Rate = 0.4
    small_data: Count = 2500
    warm_start: Count = 10_000
    rejection: Amount = 1.8
    out_of_scope_bias: float = 0.0
    confidence_bias: float = 0.0
    refused: Rate = 0.03
    memorise: Count = 0
    keep_templates: bool = True
    replay: tuple[str, ...] = ()
    cuda_graphs: bool = True


class AugmentConfig(_Section):
    """Each augmenter's weight. One that a config does not list is off."""

    swap_values: Share = 0.0
    novel_values: Share = 0.0
    homophones: Share = 0.0
    misheard: Share = 0.0
    unknown_words: Share = 0.0
    stray_words: Share = 0.0
    synonyms: Share = 0.0
    reorder: Share = 0.0
    shorten: Share = 0.0
    courtesy: Share = 0.0
    opposites: Amount = 0.0
    complaints: Amount = 0.0
    near_misses: Amount = 0.0
    compose: Amount = 0.0
    answers: Amount = 0.0
    follow_ups: Amount = 0.0
    out_of_scope: Amount = 0.0
    overheard: Amount = 0.0
    negated: Amount = 0.0
    reported: Amount = 0.0
    self_corrected: Amount = 0.0
    distil: Amount = 0.0
    balance: Count = 0
    undersample: Amount = 0.0
    drop_entries: Share = 0.0
    drop_thesauri: Share = 0.0
    sample_thesauri: Share = 0.0


class CorrectorConfig(_Section):
    rule: Rule = "gated"
    m: Amount = 1.8
    p: Share = 0.55
    skip: tuple[str, ...] = ()


class Config(_Section):
    """docs/configs.md describes each key."""

    out_of_scope: str = "auto"
    slot_types: dict[str, SlotType | Literal["text"]] = {}
    closed_slots: tuple[str, ...] = ()
    bundled_thesauri: bool = False
    features: FeaturesConfig = FeaturesConfig()
    network: NetworkConfig = NetworkConfig()
    classifier: ClassifierConfig = ClassifierConfig()
    graph: GraphConfig = GraphConfig()
    training: TrainingConfig = TrainingConfig()
    augment: AugmentConfig = AugmentConfig()
    corrector: CorrectorConfig = CorrectorConfig()


def load_config(
    source: StrPath = "default",
    overrides: Iterable[str] = (),
    *,
    beneath: Settings | None = None,
    fitted: Settings | None = None,
) -> Config:
    """Read a named config or a file, then apply overrides such as `training.epochs=5`.

    `beneath` takes the place of the named config that lies under the user's own settings.
    `fitted` is what the data decides: it changes that config, and the user's settings change it.
    """
    named, own = _read(str(source), Path(), ())
    settings = merge(merge(named if beneath is None else beneath, fitted or {}), own)
    for override in overrides:
        keys, equals, text = override.partition("=")
        if not equals:
            raise ConfigError(f"cannot apply {brief(override)}: write it as section.key=value")
        value = _parse(text, override[:40]) if text.strip() else ""
        for key in reversed(keys.strip().split(".")):
            value = {key: value}
        settings = merge(settings, value)
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise ConfigError(f"{source}: {_explain(error)}") from error


def named_settings(name: str) -> Settings:
    return _read(name, Path(), ())[0]


def changed(config: Config, **sections: Settings) -> Config:
    return Config.model_validate(merge(config.model_dump(), sections))


def _read(name: str, beside: Path, seen: tuple[Path, ...]) -> tuple[Settings, Settings]:
    """The settings of the named configs that `name` rests on, and those of the user's files."""
    named = {path.stem: path.resolve() for path in sorted(bundled("configs").glob("*.yaml"))}
    path = named.get(name, beside / name)
    if not os.path.isfile(path):  # noqa: PTH113  # Path.is_file raises on a name that is too long
        raise ConfigError(
            f"no config {name[:_LONGEST_QUOTE]!r}: give a YAML file or one of {', '.join(named)}"
        )
    path = path.resolve()
    if path in seen:
        raise ConfigError(f"{path}: the config extends itself; remove its `extends`")
    settings = _parse(read_text(path), path) or {}
    if not isinstance(settings, dict):
        raise ConfigError(f"{path}: a config is `key: value` lines, as in configs/default.yaml")
    is_named = path in named.values()
    parent = settings.pop("extends", None if is_named else "default")
    below, own = _read(str(parent), path.parent, (*seen, path)) if parent else ({}, {})
    return (merge(below, settings), own) if is_named else (below, merge(own, settings))


def _parse(text: str, source: StrPath) -> Any:
    try:
        # Scalars stay strings, so that `rule: off` is a word; the schema converts the rest.
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ConfigError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from error
    except RecursionError:
        raise ConfigError(f"{source}: nested too deeply for a config") from None


def merge(base: Any, change: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    return base | {key: merge(base.get(key), value) for key, value in change.items()}


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))[:_LONGEST_QUOTE]
    if problem["type"] != "extra_forbidden":
        return f"{key} is {brief(problem['input'])}: {problem['msg']}"
    section: Any = Config()
    for part in problem["loc"][:-1]:
        section = getattr(section, str(part))
    return f"unknown key {key}; the keys here are {', '.join(type(section).model_fields)}"
