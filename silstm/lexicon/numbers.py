"""Numbers inside names: their notations, and the bar on turning one into another."""

import re

from rapidfuzz.distance import Levenshtein

from silstm.text.numerals import (
    NUMERALS,
    is_half_converted,
    read_digits,
    read_integer,
    spell_digits,
    spell_integer,
)
from silstm.text.pinyin import tables

_LONGEST_QUANTITY = 8
_DIGITS = re.compile("[0-9]+")
_DECIMAL_POINT = re.compile(r"(?<=[0-9])\.(?=[0-9])")
_CHINESE = re.compile(f"[{NUMERALS}]+")
_NUMBER = re.compile(f"-?[0-9{NUMERALS}]+")
_UNSIGNED = re.compile(f"[0-9{NUMERALS}]+")
_PLACE = "\0"

has_number = _NUMBER.search


def _in_one_notation(match: re.Match[str]) -> str:
    number = read_integer(match[0]) if is_half_converted(match[0]) else None
    return match[0] if number is None else str(number)


def mended(key: str) -> str:
    """Numerals that a recogniser converted only in part, such as 20六, wholly in digits."""
    return _UNSIGNED.sub(_in_one_notation, key) if is_half_converted(key) else key


def _value(numeral: str) -> str:
    digits = read_digits(numeral)
    number = read_integer(numeral) if digits is None else digits
    return numeral if number is None else str(number)


def _in_digits(match: re.Match[str]) -> str:
    numeral = match[0]
    # 五一路 is not 五十一路, and 幺妹 holds no number.
    is_word = numeral == "幺" or (len(numeral) == 2 and read_digits(numeral))
    return numeral if is_word else _value(numeral)


def in_digits(key: str) -> str:
    """Chinese numerals as Arabic ones."""
    return _CHINESE.sub(_in_digits, key)


def _spell(key: str, longest_quantity: int) -> str:
    def spell(match: re.Match[str]) -> str:
        digits = match[0]
        if len(digits) > longest_quantity or digits[0] == "0":
            return spell_digits(digits)
        return spell_integer(int(digits))

    return _DIGITS.sub(spell, key)


def spoken_forms(key: str) -> list[str]:
    """The ways to say a name's Arabic numerals. In the first, years go digit by digit."""
    if not _DIGITS.search(key):
        return [key]
    key = _DECIMAL_POINT.sub("点", key)
    return list(dict.fromkeys(_spell(key, longest) for longest in (3, 0, _LONGEST_QUANTITY)))


def _is_misheard_word(heard: str, meant: str) -> bool:
    """Whether the two sound alike, with no numeral standing where the other has another."""
    sounds = tables().sounds
    return any(
        one.translate(sounds) == other.translate(sounds)
        and not any(
            a != b and a in NUMERALS and b in NUMERALS for a, b in zip(one, other, strict=True)
        )
        for one in spoken_forms(heard)
        for other in spoken_forms(meant)
    )


def changes_a_number(heard: str, meant: str) -> bool:
    """Whether putting the key `meant` for the key `heard` would say another number."""
    heard = mended(heard)
    ours = [*map(_in_digits, _NUMBER.finditer(heard))]
    theirs = [*map(_in_digits, _NUMBER.finditer(meant))]
    if ours == theirs or _is_misheard_word(heard, meant):
        return False
    # A numeral may be part of a word, which can be dropped like any other. Digits never are.
    if _DIGITS.search(heard + meant):
        return True
    sounds = tables().sounds
    if len(heard) == len(meant) and any(
        b in NUMERALS and a not in NUMERALS and a.translate(sounds) != b.translate(sounds)
        for a, b in zip(heard, meant, strict=True)
    ):
        return True  # 星期日 is no mishearing of 星期一
    if Levenshtein.distance(ours, theirs) > abs(len(ours) - len(theirs)):
        return True
    one, other = _NUMBER.sub(_PLACE, heard), _NUMBER.sub(_PLACE, meant)
    return any(
        ours[one.count(_PLACE, 0, a + step)] != theirs[other.count(_PLACE, 0, b + step)]
        for a, b, size in Levenshtein.opcodes(one, other).as_matching_blocks()
        for step in range(size)
        if one[a + step] == _PLACE
    )
