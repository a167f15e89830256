"""Where a text holds values. The readers decide what is one; this only chooses what to try."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache

from silstm.text.tokens import Tokens, split_characters
from silstm.types import Resolved, SlotType
from silstm.values.cleaning import NUMERALS
from silstm.values.resolution import check_kind, resolve

Found = tuple[int, int, Resolved]

_LONGEST = 24  # tokens, as in 二零二七年十二月三十一号下午三点四十五分三十秒
_PATIENCE = 5  # tokens other than numerals that may pass before a value reads again: 公里每小时
_NUMERAL = f"[{NUMERALS}壹贰叁肆伍陆柒捌玖拾佰仟半俩仨]"
_is_numeral = re.compile(_NUMERAL).match
_FIRST = {
    "number": re.compile(f"{_NUMERAL}|[-+负正第摄华]"),
    "digits": re.compile(f"{_NUMERAL}|[+么洞拐勾]"),
    "duration": re.compile(f"{_NUMERAL}|个半"),
    "time": re.compile("[^在于]"),
}
_LAST_OF_A_NUMBER = re.compile(f"{_NUMERAL}|成")
# Numerals in a row are one number, but for a weekday's: 周三十点.
_INSIDE_A_NUMBER = re.compile(f"(?<=[{NUMERALS}.])(?<![周期拜].)[{NUMERALS}.]")
_SHARE = re.compile("成|^一半|分之|[/／]")
_LONE_ONE = re.compile("(?<!第)一[\u4e00-\u9fff]")

# What is or may be one number, whether or not it can be read: 三四 and 十十 count.
NUMERAL_RUN = re.compile(f"(?:百分之|零下|负|-)?[.:{NUMERALS}]+(?<!千(?=[克米瓦卡焦]))")


def find_values(text: str, kind: SlotType, now: datetime | None = None) -> list[Found]:
    """The longest stretches that resolve as this type, from left to right. Units are included."""
    check_kind(kind)
    tokens = split_characters(text)
    return _longest(text, tokens, kind, _values(text, tokens, kind, now or datetime.now()))


def find_numbers(text: str) -> list[tuple[int, int]]:
    """Where numbers stand, with no unit unless it lies inside: 二十六 of 二十六度, 二十二度半."""
    tokens = split_characters(text)
    found = _longest(text, tokens, "number", number_readings(text))
    return [(start, end) for start, end, _ in found]


def number_readings(text: str) -> Iterator[Found]:
    """Every stretch that reads as a number, by its start: 三十 also holds 三 and 十."""
    tokens = split_characters(text)
    symbols = tokens.symbols
    lasts = [match.end() for match in _LAST_OF_A_NUMBER.finditer(symbols)]
    for first, symbol in enumerate(symbols if lasts else ""):
        if not (_is_numeral(symbol) or symbol in "-负"):
            continue
        reached = first
        for last in (last for last in lasts if first < last <= first + _LONGEST):
            if last - reached > len("分之") + 1:  # no longer word lies inside a number
                break
            reached, start, end = last, tokens.starts[first], tokens.ends[last - 1]
            if number := _number(text[start:end]):
                yield start, end, number


def inner_unit(said: str, number: Resolved) -> str:
    """The unit that a number is said around: the 度 of 二十二度半."""
    return number.unit if number.unit and number.unit in said else ""


def percentage(text: str, start: int, end: int) -> int | float | None:
    """What a number is out of 100, if it is a share of a whole: 三成, 一半, 1/4, 百分之五."""
    said = text[start:end]
    if not _SHARE.search(said) or not (number := _number(said)):
        return None
    assert isinstance(number.value, int | float)
    if number.unit == "percent":
        return number.value
    return None if _has_unit(text, start, end) else round(100 * number.value)


def _has_unit(text: str, start: int, end: int) -> bool:
    with_next = (text[start : end + length] for length in (1, 2, 3))
    return text[end : end + 1].isalpha() and any(map(_number, with_next))


@lru_cache(maxsize=4096)
def _number(text: str) -> Resolved | None:
    return resolve(text, "number")


def _values(text: str, tokens: Tokens, kind: SlotType, now: datetime) -> Iterator[Found]:
    symbols = tokens.symbols
    for first in (match.start() for match in _FIRST[kind].finditer(symbols)):
        waited = 0
        for last in range(first, min(first + _LONGEST, len(symbols))):
            waited += not _is_numeral(symbols[last])
            if waited > _PATIENCE:
                break
            start, end = tokens.starts[first], tokens.ends[last]
            if value := resolve(text[start:end], kind, now=now):
                waited = 0
                yield start, end, value


def _longest(text: str, tokens: Tokens, kind: SlotType, found: Iterable[Found]) -> list[Found]:
    kept: list[Found] = []
    for start, end, value in sorted(found, key=lambda each: (each[0], -each[1])):
        if (kept and start < kept[-1][1]) or any(_cuts(tokens, at) for at in (start, end)):
            continue
        if kind in ("time", "duration") or not _ends_in_next_word(text, start, end):
            kept.append((start, end, value))
    return kept


def _cuts(tokens: Tokens, offset: int) -> bool:
    before, after = tokens.covering(offset - 1, offset + 1)
    return after - before == 2 and bool(_INSIDE_A_NUMBER.match(tokens.symbols, before + 1))


def _ends_in_next_word(text: str, start: int, end: int) -> bool:
    """The 一 of 一下, and the 三 of 二十六度三档, belong to what follows them."""
    has_unit = _has_unit(text, end - 1, end)
    if end - start == 1:
        return not has_unit and bool(_LONE_ONE.match(text, start))
    return text[end - 2] in "度块元米斤成" and (has_unit or bool(_LONE_ONE.match(text, end - 1)))
