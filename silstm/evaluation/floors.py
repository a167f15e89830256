"""Lowest acceptable scores, which gate a release."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from silstm.errors import UsageError
from silstm.evaluation.confidence import TARGETS

# The fractions in metrics.json of which more is better.
SCORES = (
    "joint_accuracy",
    "call_accuracy",
    "intent_accuracy",
    "macro_f1",
    "macro_precision",
    "macro_recall",
    "slot_f1",
    "slot_precision",
    "slot_recall",
    "argument_f1",
    "argument_precision",
    "argument_recall",
    "conversation_accuracy",
    "follow_up_accuracy",
    "follow_up_accuracy_when_sure",
    "request_count_accuracy",
    "single_requests_whole",
    "accuracy_when_sure",
    *(f"answered_at_{target}" for target in TARGETS),
)
_ROUNDING = 1e-12  # a mean of scores that are all 0.9 can come out just under 0.9


class Floor(NamedTuple):
    name: str
    value: float

    @classmethod
    def parse(cls, given: str) -> "Floor":
        """The floor of `joint_accuracy=0.9`."""
        name, _, number = (part.strip() for part in given.partition("="))
        if name not in SCORES:
            raise UsageError(
                f"{name!r} is not a score that can have a floor; write NAME=VALUE, "
                f"with one of {', '.join(SCORES)}"
            )
        try:
            if 0 <= (value := float(number)) <= 1:
                return cls(name, value)
        except ValueError:
            pass
        raise UsageError(f"{given!r} needs a fraction from 0 to 1; for 90%, write {name}=0.9")

    def failure(self, metrics: Mapping[str, Any]) -> str | None:
        """Why the scores fail this floor, if they do."""
        if self.name not in metrics:
            return f"{self.name} cannot be measured: the data has no turn that counts towards it"
        if metrics[self.name] < self.value - _ROUNDING:
            return f"{self.name} is {metrics[self.name]:.6g}, under {self.value:g}"
        return None
