"""Finding the numbers of a turn, for ranges."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from silstm.text.numerals import NUMERALS, read_digits, read_integer

NUMBER_CHARACTERS = "0123456789" + NUMERALS
_LONGEST = 24
_RUN = re.compile(f"(?:[-负]|零下)?[{NUMBER_CHARACTERS}]+(?:[.点][{NUMBER_CHARACTERS}]+)?")
_PARTS = re.compile("([-负]|零下)?([^.点]+)(?:[.点](.+))?")


class Number(NamedTuple):
    start: int
    end: int
    value: int | Fraction


@lru_cache(maxsize=4096)
def _read(text: str) -> int | Fraction | None:
    if not (parts := _PARTS.fullmatch(text)):
        return None
    sign, digits, decimals = parts.groups()
    number: int | Fraction | None = 100 if digits == "百" else read_integer(digits)
    if number is not None and decimals:
        places = read_digits(decimals)
        number = Fraction(f"{number}.{places}") if places else None
    return -number if sign and number else number


def find_numbers(key: str, is_spaced: Callable[[int], bool]) -> Iterator[Number]:
    """Each stretch that reads as a number, since 周三十点 holds 十 as well as 三十.

    Digits are cut only where the turn has a space or punctuation between them.
    """
    for run in _RUN.finditer(key):
        first, last = run.span()
        if last - first > _LONGEST:
            continue
        inner = range(first + 1, last)
        cuts = [p for p in inner if not key[p - 1 : p + 1].isdigit() or is_spaced(p)]
        for place, start in enumerate([first, *cuts]):
            for end in [*cuts[place:], last]:
                text = key[start:end]
                if (value := _read(text)) is not None:
                    yield Number(start, end, value)
