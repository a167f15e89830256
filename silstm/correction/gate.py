"""The gate between leaving a value and correcting it: plain numbers, and no text."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache, cached_property
from hashlib import blake2b
from importlib.resources import files
from itertools import zip_longest
from math import asinh, log1p
from operator import mul
from typing import Any
from zlib import crc32

import numpy as np
import orjson
from numpy.typing import NDArray

from silstm.correction.evidence import INPUTS, Near
from silstm.errors import ModelError
from silstm.lexicon.forms import hash_of
from silstm.lexicon.index import Index

_LEAST_LIKENESS = 0.7
_FIRST_INPUTS = 0xB98AC6BE  # the checksum of the first release's names
_DAMAGED = "the corrector's weights are damaged or from another release; train again"


def digest(key: str) -> str:
    """Starts with the hash under which a thesaurus files the key, so the entry can be found."""
    return f"{hash_of(key):08x}{blake2b(key.encode(errors='replace'), digest_size=3).hexdigest()}"


def adaptation_inputs(logit: float, near: Near, features: list[float]) -> list[float]:
    # Real errors are wilder than generated ones, so the default's strongest opinions are softened.
    return [3 * asinh(logit / 3), log1p(near.requests), near.requests > 0, *features]


@dataclass(frozen=True)
class Gate:
    """A logistic model with one hidden layer, and what training added to it for each slot.

    Biases come last in `hidden`, `output` and each of `adaptations`. An adaptation holds only for
    the list that it was fitted on, which is known by its `signatures`. By `digest`, `requests`
    says how often the data asked for an entry, and `misspellings` what a heard value meant.
    `overruled` has the hashes of listed values that the data keeps correcting. The lists of the
    `sparse` slots held few of the data's values, so a near entry is seldom what was meant there.
    `inputs` names the rows of `hidden`.
    """

    hidden: list[list[float]]
    output: list[float]
    adaptations: dict[str, list[float]] = field(default_factory=dict)
    signatures: dict[str, list[int]] = field(default_factory=dict)
    requests: dict[str, dict[str, int]] = field(default_factory=dict)
    misspellings: dict[str, dict[str, str]] = field(default_factory=dict)
    overruled: dict[str, list[int]] = field(default_factory=dict)
    sparse: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=lambda: list(INPUTS))

    @staticmethod
    @cache
    def default() -> "Gate":
        fields = orjson.loads(files("silstm.correction").joinpath("gate.json").read_bytes())
        return Gate(**fields)._checked()

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_dict(fields: dict[str, Any]) -> "Gate":
        try:
            # A gate saved without names has the first release's inputs.
            if "inputs" not in fields and crc32(" ".join(INPUTS).encode()) != _FIRST_INPUTS:
                raise ModelError(_DAMAGED)
            return replace(Gate.default(), **fields)._checked()
        except (TypeError, ValueError, IndexError) as error:
            raise ModelError(_DAMAGED) from error

    def _checked(self) -> "Gate":
        for theirs, ours in zip_longest(self.inputs, INPUTS):
            if theirs != ours:
                raise ModelError(
                    f"the corrector's weights expect the input {theirs!r} where this release has "
                    f"{ours!r}; train again"
                )
        self.logits([[0.0] * len(INPUTS)])
        return self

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

    def knows(self, slot: str, index: Index) -> bool:
        """Whether this is the list that the slot was trained with, give or take some entries."""
        shared = index.signature.intersection(self.signatures.get(slot, ()))
        return len(shared) > _LEAST_LIKENESS * len(index.signature)

    def adapted(self, slot: str, logit: float, near: Near, features: list[float]) -> float:
        weights = self.adaptations.get(slot)
        if not weights or not self.knows(slot, near.source):
            return logit
        inputs = adaptation_inputs(logit, near, features)
        total: float = sum(map(mul, weights, inputs))
        return total + weights[-1]
