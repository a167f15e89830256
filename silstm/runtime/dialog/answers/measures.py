"""A choice by the distance, time or price that it was offered with: 最近的, 快一点的, 便宜的."""

import re
from collections.abc import Sequence

# The words that ask for the least, and the size of each unit of that measure.
_MEASURES: dict[str, dict[str, int]] = {
    "(?:离我|距离)?(?:最|比较|更)?近|(?:距离|路程)最?短": {"公里": 1000, "km": 1000, "米": 1},
    "(?:最|比较|更)快|快(?=一点)|(?:时间|用时)最?[短少]": {"小时": 60, "分钟": 1},
    "(?:最|比较|更)?(?:便宜|省钱)": {"元": 1, "块": 1},
}


def by_measure(said: str, choices: Sequence[str]) -> set[int]:
    """The choices with the least of a measure. There are none unless every choice gives it."""
    for least, units in _MEASURES.items():
        if asked := re.fullmatch(f"(?:{least})(?:一点|点|一些)?(?:的(.+))?", said):
            known = [_amount(choice, units) for choice in choices]
            amounts = [amount for amount in known if amount is not None]
            # 最近的加油站 picks one only where filling stations are what is on offer.
            is_offered = all((asked[1] or "") in choice for choice in choices)
            if is_offered and len(amounts) == len(choices):
                return {n for n, amount in enumerate(amounts) if amount == min(amounts)}
    return set()


def _amount(choice: str, units: dict[str, int]) -> float | None:
    """1小时5分钟 is 65 minutes."""
    found = re.findall(rf"([0-9]+(?:\.[0-9]+)?) ?个?({'|'.join(units)})", choice.lower())
    return sum(float(number) * units[unit] for number, unit in found) if found else None
