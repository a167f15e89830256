"""A choice by the distance, time or price that it was offered with: 最近的, 快一点的, 便宜的."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from functools import partial

from silstm.values import find_values


def _in_units(sizes: Mapping[str, int], choice: str) -> list[float]:
    return [
        number.value * sizes[number.unit]
        for _, _, number in find_values(choice, "number")
        if number.unit and number.unit in sizes and isinstance(number.value, int | float)
    ]


def _in_seconds(choice: str) -> list[float]:
    values = (duration.value for _, _, duration in find_values(choice, "duration"))
    return [value.total_seconds() for value in values if isinstance(value, timedelta)]


# The words that ask for the least, and how to find that measure's figures in a choice.
_MEASURES: dict[str, Callable[[str], list[float]]] = {
    "(?:离我|距离)?(?:最|比较|更)?近|(?:距离|路程)最?短": partial(
        _in_units, {"公里": 1000, "千米": 1000, "km": 1000, "米": 1, "m": 1}
    ),
    "(?:最|比较|更)快|快(?=一点)|(?:时间|用时)最?[短少]": _in_seconds,
    "(?:最|比较|更)?(?:便宜|省钱)|价格最?低": partial(_in_units, {"元": 1, "块": 1, "块钱": 1}),
}


def by_measure(said: str, choices: Sequence[str]) -> set[int]:
    """The choices with the least of a measure. Every choice must give it, and only once."""
    for least, figures_of in _MEASURES.items():
        asked = re.fullmatch(f"(?:{least})(?:一点|点|一些)?(?:的(.+))?", said)
        # 最近的加油站 picks one only where filling stations are what is on offer.
        if asked and all((asked[1] or "") in choice for choice in choices):
            figures = [figures_of(choice) for choice in choices]
            if all(len(own) == 1 for own in figures):
                return {n for n, own in enumerate(figures) if own == min(figures)}
    return set()
