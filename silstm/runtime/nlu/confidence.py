"""How likely a slot, and a whole parse, is to be right."""

from collections.abc import Iterator, Sequence
from math import exp, log, prod
from typing import NamedTuple, overload

from silstm.text.tokens import Tokens
from silstm.types import Ranked, Slot

_RANKED = 5
_LEAST = 1e-4
_MOST_FAMILIAR = 12.0  # log odds


class Calibration(NamedTuple):
    """A logistic model of a parse being wholly right."""

    bias: float
    certainty: float  # the weight of the log odds that the intent, tags and corrections are right
    familiarity: float  # the weight of the log odds against refusing the turn

    def confidence(self, certainty: float, probabilities: Sequence[float], intent: int) -> float:
        odds = self.bias + self.certainty * log_odds(certainty)
        if self.familiarity:
            odds += self.familiarity * familiarity(probabilities, intent)
        return 1 / (1 + exp(-odds))


UNCALIBRATED = Calibration(0.0, 1.0, 0.0)
# A model of format 1 knows neither how sure its tags are nor how familiar a wording is.
CONSERVATIVE = Calibration(0.0, 0.235, 0.0)  # at most 0.9
_ANY_SLOT = 0.9


def log_odds(probability: float) -> float:
    return log((probability + _LEAST) / (1 + _LEAST - probability))


def familiarity(probabilities: Sequence[float], intent: int) -> float:
    """How far the turn lies from being refused. A refused turn's wording tells nothing."""
    if not intent:
        return 0.0
    odds = log(probabilities[intent] / (probabilities[0] + 1e-12) + 1e-12)
    return odds if odds < _MOST_FAMILIAR else _MOST_FAMILIAR


def judge_slots(slots: Sequence[Slot], tokens: Tokens, certainty: list[float] | None) -> float:
    """Set each slot's confidence, and return the probability that all tags and values are right.

    A slot's depends on its own tags, on those of the tokens beside it, and on its correction.
    """
    whole = 1.0 if certainty is None else prod(certainty)
    for slot in slots:
        value = _value_certainty(slot) if slot.candidates else 1.0
        if certainty is None:
            slot.confidence = value = value * _ANY_SLOT
        else:
            first, last = tokens.covering(slot.start, slot.end)
            slot.confidence = prod(certainty[first - 1 if first else 0 : last + 1]) * value
        whole *= value
    return whole


def _value_certainty(slot: Slot) -> float:
    best = slot.candidates[0]
    score = min(max(best.score, 0.0), 1.0)
    return score if best.value == slot.value else 1 - score / 2


class Ranking(Sequence[Ranked]):
    """The likeliest intents, best first. It is sorted only if it is read.

    The `reported` one leads even where another is likelier, as when a question decided it.
    """

    __slots__ = ("_names", "_reported", "probabilities")

    def __init__(
        self,
        names: Sequence[str | None],
        probabilities: Sequence[float],
        reported: int | None = None,
    ) -> None:
        self._names, self.probabilities, self._reported = names, probabilities, reported

    def _ranked(self) -> list[Ranked]:
        scores = self.probabilities
        order = sorted(range(len(scores)), key=lambda n: (n != self._reported, -scores[n]))
        return [Ranked(self._names[n], scores[n]) for n in order[:_RANKED]]

    def __len__(self) -> int:
        return min(len(self._names), _RANKED)

    @overload
    def __getitem__(self, index: int) -> Ranked: ...
    @overload
    def __getitem__(self, index: slice) -> list[Ranked]: ...
    def __getitem__(self, index: int | slice) -> Ranked | list[Ranked]:
        return self._ranked()[index]

    def __iter__(self) -> Iterator[Ranked]:
        return iter(self._ranked())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._ranked() == list(other)

    def __repr__(self) -> str:
        return repr(self._ranked())

    def __reduce__(self) -> tuple[type, tuple[list[Ranked]]]:
        """A copy is a plain list, so that `dataclasses.asdict(turn)` gives plain data."""
        return list, (self._ranked(),)
