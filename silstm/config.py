"""Training configs: YAML files checked against a strict schema. The defaults are `default`."""

from collections.abc import Iterable
from pathlib import Path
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


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FeaturesConfig(_Section):
    tokens: Literal["auto", "characters", "words"] = "auto"
    jieba: bool = False
    word2vec: bool = True
    spelling: bool = True
    thesauri: bool = True
    seen_values: bool = True
    memory: bool = True


class NetworkConfig(_Section):
    backend: Literal["si-lstm", "dgm"] = "si-lstm"
    encoder: Literal["convolutional", "recurrent"] = "convolutional"
    pretrained: str = ""
    embedding: Size = 64
    width: Annotated[int, Field(gt=0, multiple_of=8)] = 96
    dilations: tuple[Size, ...] = (1, 2, 3)
    crf: Literal["constrained", "learned", "none"] = "constrained"
    rectify: Literal["mask", "penalty", "filter", "off"] = "mask"
    dropout: Rate = 0.1
    token_dropout: Rate = 0.1
    int8: bool = True


class ClassifierConfig(_Section):
    reads: Literal["encoder", "vectors"] = "encoder"
    filters: Size = 48
    hidden: Size = 32
    ngrams: Amount = 1.5


class GraphConfig(_Section):
    interaction: Literal["gat", "gcn", "sentence"] = "gat"
    alpha: Share = 0.05
    layers: Size = 2
    heads: Size = 4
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


class AugmentConfig(_Section):
    swap_values: Share = 0.25
    novel_values: Share = 0.15
    homophones: Share = 0.05
    stray_words: Share = 0.3
    compose: Amount = 0.0
    answers: Amount = 0.05
    out_of_scope: Amount = 0.5
    balance: Count = 60
    drop_entries: Share = 0.1
    drop_thesauri: Share = 0.1
    sample_thesauri: Share = 0.2
    distil: Amount = 1.0


class CorrectorConfig(_Section):
    rule: Rule = "gated"
    m: Amount = 1.8
    p: Share = 0.55
    skip: tuple[str, ...] = ()


class Config(_Section):
    """docs/configs.md describes each key."""

    out_of_scope: str = "auto"
    slot_types: dict[str, SlotType | Literal["text"]] = {}
    bundled_thesauri: bool = False
    features: FeaturesConfig = FeaturesConfig()
    network: NetworkConfig = NetworkConfig()
    classifier: ClassifierConfig = ClassifierConfig()
    graph: GraphConfig = GraphConfig()
    training: TrainingConfig = TrainingConfig()
    augment: AugmentConfig = AugmentConfig()
    corrector: CorrectorConfig = CorrectorConfig()


def load_config(source: StrPath | Config = "default", overrides: Iterable[str] = ()) -> Config:
    """Read a named config or a file, then apply overrides such as `training.epochs=5`."""
    if isinstance(source, Config):
        settings, name = source.model_dump(), "the config"
    else:
        settings, name = _read(str(source), Path(), ()), str(source)
    for override in overrides:
        keys, equals, text = override.partition("=")
        if not equals:
            raise ConfigError(f"cannot apply {override!r}: write it as section.key=value")
        value = _parse(text, override)
        for key in reversed(keys.strip().split(".")):
            value = {key: value}
        settings = _merge(settings, value)
    try:
        return Config.model_validate(settings)
    except ValidationError as error:
        raise ConfigError(f"{name}: {_explain(error)}") from error


def _read(name: str, beside: Path, seen: tuple[Path, ...]) -> dict[str, Any]:
    named = {path.stem: path for path in sorted(bundled("configs").glob("*.yaml"))}
    path = named.get(name, beside / name).resolve()
    if not path.is_file():
        raise ConfigError(f"no config {name!r}: give a YAML file or one of {', '.join(named)}")
    if path in seen:
        raise ConfigError(f"{path}: the config extends itself; remove its `extends`")
    settings = _parse(read_text(path), path) or {}
    if not isinstance(settings, dict):
        raise ConfigError(f"{path}: a config is `key: value` lines, as in configs/default.yaml")
    parent = settings.pop("extends", None)
    return _merge(_read(str(parent), path.parent, (*seen, path)), settings) if parent else settings


def _parse(text: str, source: StrPath) -> Any:
    try:
        # Scalars stay strings, so that `rule: off` is a word; the schema converts the rest.
        return yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ConfigError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from error


def _merge(base: Any, change: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    return base | {key: _merge(base.get(key), value) for key, value in change.items()}


def _explain(error: ValidationError) -> str:
    problem = error.errors()[0]
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"{key} is {problem['input']!r}: {problem['msg']}"
    section: Any = Config()
    for part in problem["loc"][:-1]:
        section = getattr(section, str(part))
    return f"unknown key {key}; the keys here are {', '.join(type(section).model_fields)}"
