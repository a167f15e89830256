"""Whether predicted calls mean what the gold ones mean."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal

from silstm.evaluation.labels import Labels

ArgumentKey = tuple[str, Hashable]  # its name, and what its value means

# With a leading zero it is a string of digits, such as a phone number.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_CLOCK = re.compile(r"(?P<date>\d{4}-\d\d-\d\d[T ])?\d\d:\d\d.*")


def meaning(value: object) -> Hashable:
    """Equal for equal numbers, for times of one grain, and for lists in any order."""
    if isinstance(value, bool) or value is None:
        return (value,)  # True is not 1
    if isinstance(value, Mapping):
        return "object", frozenset(argument_keys(value))
    if isinstance(value, list | tuple):
        return "list", frozenset(Counter(map(meaning, value)).items())
    text = str(value)
    if isinstance(value, int | float) or _NUMBER.fullmatch(text):
        return Decimal(text)
    if clock := _CLOCK.fullmatch(text):  # a date alone stays text, and so equals no time of day
        with suppress(ValueError):
            return (datetime if clock["date"] else time).fromisoformat(text)
    return text


def argument_keys(arguments: Mapping[str, object]) -> list[ArgumentKey]:
    """A null is no argument: LLMs write one for each that they leave out."""
    return [(name, meaning(value)) for name, value in arguments.items() if value is not None]


def all_arguments(labels: Labels) -> Counter[ArgumentKey]:
    """The arguments of a turn, whichever call has them."""
    return Counter(key for arguments in labels.arguments or () for key in argument_keys(arguments))


def same_calls(one: Labels, other: Labels) -> bool:
    """Repeats count, and order does not."""
    return _calls(one) == _calls(other)


def _calls(labels: Labels) -> Counter[tuple[str, frozenset[ArgumentKey]]]:
    keys = (frozenset(argument_keys(arguments)) for arguments in labels.arguments or ())
    return Counter(zip(labels.intents, keys, strict=False))
