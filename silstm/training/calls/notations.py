"""How the labels write what was said: 百分之七十五 may be 75, 0.75 or "0.75"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple

from silstm.types import Resolved, SlotType
from silstm.values import find_values
from silstm.values.conversion import DURATION_UNITS, TIME_FORMATS, convert

Place = tuple[int, int]

_MOST_COMPARED = 200  # values of an argument
_SHORTEST_CODE = 5  # digits; a shorter string of them is more often an amount
# Of an argument's values. The others are implied, as 1 is by 调小点, or are mislabelled.
_LEAST_SHARE = 0.4
_ANY_CLOCK = datetime(2024, 1, 1)


class Notation(NamedTuple):
    type: SlotType
    unit: str | None = None


# Of those that explain as many labels, the first is taken.
_NOTATIONS = (
    Notation("digits"),
    Notation("number"),
    Notation("number", "percent"),
    Notation("number", "fraction"),
    *(Notation("duration", unit) for unit in DURATION_UNITS),
    *(Notation("number", unit) for unit in ("米", "公里", "克", "千克", "毫升", "升")),
    *(Notation("time", unit) for unit in TIME_FORMATS),
)


def learn_notations(labelled: Iterable[tuple[str, Any, str]]) -> dict[str, Notation]:
    """From (argument, value, text), the notation of each argument that has one."""
    pairs = defaultdict(list)
    for name, value, text in labelled:
        pairs[name].append((value, text))
    notations = {}
    for name, own in pairs.items():
        own = own[:: len(own) // _MOST_COMPARED + 1]
        votes = Counter({n: sum(any(places(t, v, n)) for v, t in own) for n in _NOTATIONS})
        if sum(len(str(value)) >= _SHORTEST_CODE for value, _ in own) * 2 <= len(own):
            del votes[Notation("digits")]
        ((notation, count),) = votes.most_common(1)
        if count >= _LEAST_SHARE * len(own):
            notations[name] = notation
    return notations


def places(text: str, value: Any, notation: Notation) -> Iterator[Place]:
    """Where a text says a value, the likeliest first."""
    if notation.type == "time":
        yield from _times(text, value, notation)
    elif not isinstance(value, bool) and _is_numeral(value):
        if notation.type == "digits" and not isinstance(value, str):
            return
        for start, end, resolved in _found(text, notation.type):
            said = convert(resolved, notation.unit, text[start:end])
            if said == value or (_is_numeral(said) and float(said or 0) == float(value)):
                yield start, end


def _times(text: str, value: Any, notation: Notation) -> Iterator[Place]:
    """The clock of a label is not known, so any time may be it, and first one of that hour."""
    try:
        labelled = datetime.strptime(value, notation.unit or "")
    except (TypeError, ValueError):
        return

    def is_other_hour(found: tuple[int, int, Resolved]) -> bool:
        said = found[2].value
        return isinstance(said, datetime) and (said.hour - labelled.hour) % 12 != 0

    for start, end, _ in sorted(_found(text, "time"), key=is_other_hour):
        yield start, end


@lru_cache(maxsize=4096)
def _found(text: str, kind: SlotType) -> list[tuple[int, int, Resolved]]:
    return find_values(text, kind, now=_ANY_CLOCK)


def _is_numeral(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True
