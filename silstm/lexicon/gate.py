"""The gate between leaving a value and correcting it: plain numbers, and no text."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from hashlib import blake2b
from importlib.resources import files
from math import log1p
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from silstm.errors import ModelError
from silstm.lexicon.evidence import Near
from silstm.lexicon.forms import hash_of


def digest(key: str) -> str:
    """Starts with the hash under which a thesaurus files the key, so the entry can be found."""
    return f"{hash_of(key):08x}{blake2b(key.encode(errors='replace'), digest_size=3).hexdigest()}"


def adaptation_inputs(logit: float, near: Near) -> list[float]:
    return [logit, log1p(near.requests), near.distance / len(near.key), 1.0]


@dataclass(frozen=True)
class Gate:
    """A logistic model with one hidden layer, and what training added to it.

    The last row of `hidden` and the last number of `output` are biases. By slot and `digest`,
    `requests` says how often the training data asked for an entry, and `misspellings` what a heard
    value meant there. `adaptation` reweighs the entries that were asked for.
    """

    hidden: list[list[float]]
    output: list[float]
    adaptation: list[float] = field(default_factory=lambda: [1.0, 0.0, 0.0, 0.0])
    requests: dict[str, dict[str, int]] = field(default_factory=dict)
    misspellings: dict[str, dict[str, str]] = field(default_factory=dict)

    @staticmethod
    @cache
    def default() -> "Gate":
        return Gate(**orjson.loads(files("silstm.lexicon").joinpath("gate.json").read_bytes()))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_dict(fields: dict[str, Any]) -> "Gate":
        try:
            gate = replace(Gate.default(), **fields)
            gate.logits([[0.0] * (len(Gate.default().hidden) - 1)])
            np.dot(gate.adaptation, Gate.default().adaptation)
        except (TypeError, ValueError, IndexError) as error:
            message = "the corrector's weights are damaged or from another release; train again"
            raise ModelError(message) from error
        return gate

    @cached_property
    def _layers(self) -> tuple[NDArray[np.float64], ...]:
        hidden = np.array(self.hidden)
        return hidden[:-1], hidden[-1], np.array(self.output[:-1])

    def logits(self, features: list[list[float]]) -> list[float]:
        """The log odds that each row's entry was meant."""
        weights, biases, output = self._layers
        hidden = np.maximum(np.array(features, float).dot(weights) + biases, 0)
        return [logit + self.output[-1] for logit in hidden.dot(output).tolist()]

    def requests_in(self, slot: str) -> Callable[[str], int] | None:
        counts = self.requests.get(slot)
        return (lambda key: counts.get(digest(key), 0)) if counts else None

    def adapted(self, logit: float, near: Near) -> float:
        inputs = adaptation_inputs(logit, near)
        return sum([w * x for w, x in zip(self.adaptation, inputs, strict=True)])
