"""Lengths of time: 一个半小时, 一小时二十分, 两天半."""

import re
from datetime import timedelta
from fractions import Fraction

from silstm.text.numerals import read_integer
from silstm.types import Resolved
from silstm.values.numbers import read_amount

# A month and a year have no fixed length: their figures only put the units in order.
SECOND, MINUTE, HOUR, DAY, WEEK, MONTH, YEAR = 1, 60, 3600, 86400, 604800, 2592000, 31104000

_NAMES = {
    YEAR: "年",
    MONTH: "月",
    WEEK: "星期 礼拜 周",
    DAY: "昼夜 天 日",
    HOUR: "小时 钟头 钟 hr h",
    15 * MINUTE: "刻钟 刻",
    MINUTE: "分钟 分 min",
    SECOND: "秒钟 秒 sec s",
}
_UNITS = {name: unit for unit, names in _NAMES.items() for name in names.split()}
_PART = re.compile(f"(.+?)(个半?)?({'|'.join(_UNITS)})(?!之)(半钟?(?![个小分秒天]))?")
_STOPWATCH = re.compile("([0-9]{1,3}):([0-5][0-9]):([0-5][0-9])")
_FILLERS = re.compile("^整整|(?:整|的?时间)$")


def read_duration(text: str) -> Resolved | None:
    parts = read_parts(text)
    if parts is None or max(parts) >= MONTH:
        return None
    try:
        return Resolved(elapsed(parts))
    except OverflowError:
        return None


def elapsed(parts: dict[int, Fraction]) -> timedelta:
    return timedelta(seconds=float(sum(unit * count for unit, count in parts.items())))


def read_parts(text: str) -> dict[int, Fraction] | None:
    """How many of each unit the text names, largest unit first."""
    if match := _STOPWATCH.fullmatch(text):
        return dict(zip((HOUR, MINUTE, SECOND), map(Fraction, match.groups()), strict=True))
    text = _FILLERS.sub("", "一" + text if text.startswith("个半") else text)
    parts: dict[int, Fraction] = {}
    last = 0
    while match := _PART.match(text):
        unit, count = _UNITS[match[3]], _read_count(match, follows=bool(parts))
        if count is None or (parts and unit >= last):
            return None
        parts[unit], last, text = count, unit, text[match.end() :]
    if text:
        # The last unit may go unsaid: 一小时二十, 一分三十. 一分五 may be 65 s or 110 s.
        rest = read_integer(text.removeprefix("零"))
        if last not in (HOUR, MINUTE) or rest is None or rest >= 60:
            return None
        if (rest < 10 and len(text) == 1) or parts[last].denominator != 1:
            return None
        parts[last // 60] = Fraction(rest)
    return parts or None


def _read_count(match: re.Match[str], *, follows: bool) -> Fraction | None:
    spoken, measure, name, half = match.groups("")
    if name == "月" and not measure and spoken != "半":
        return None  # 三月 is March
    if name == "钟" and not measure:
        return None  # 三个钟 is three hours, but 三点钟 is not
    if name in ("分", "刻") and "点" in spoken:
        return None  # 三点五分 is a time of day
    if follows and not spoken.startswith("零点"):
        spoken = spoken.lstrip("零又") or spoken
    count = read_amount(spoken)
    halves = (measure + half).count("半")
    if count is None or not halves:
        return count
    return count + Fraction(1, 2) if halves == 1 and count.denominator == 1 else None
