"""Times of day: 下午三点一刻, 差十分八点, 7:30, 晚上."""

import re
from datetime import timedelta
from typing import NamedTuple

from silstm.text.numerals import read_digits, read_integer
from silstm.values.cleaning import INTEGER


class Part(NamedTuple):
    """A part of the day. Hours count on past 24, since a night belongs to the day it starts in."""

    name: str
    start: int
    end: int
    hours: range  # those that can be said after its name


class Clock(NamedTuple):
    """The distances from a day's midnight that a phrase may mean, the literal one first."""

    readings: tuple[timedelta, ...]
    grain: str
    part: Part | None = None  # set if the phrase names nothing finer


_PART_NAMES = {
    "凌晨": Part("early morning", 0, 6, range(8)),
    "早上 早晨 清晨 清早 一早 一大早 大清早 早间 朝早 朝头早 早": Part(
        "morning", 6, 12, range(1, 12)
    ),
    "上午 上昼": Part("morning", 8, 12, range(1, 13)),
    "中午 正午 晌午 午间": Part("noon", 12, 14, range(10, 15)),
    "下午 午后 下昼 晏昼": Part("afternoon", 12, 18, range(12, 24)),
    "傍晚 黄昏 挨晚": Part("dusk", 17, 20, range(16, 22)),
    "晚上 晚间 夜晚 晚黑 晚": Part("evening", 18, 24, range(17, 28)),
    "夜里 夜间 深夜 夜": Part("night", 22, 30, range(18, 30)),
    "半夜 午夜 后半夜 晚上凌晨 夜里凌晨 晚上半夜 晚上午夜": Part("midnight", 24, 27, range(21, 30)),
}
_PARTS = {name: part for names, part in _PART_NAMES.items() for name in names.split()}
_HALVES = {"a": range(12), "p": range(12, 24)}

_PHRASE = re.compile(f"(?:({'|'.join(sorted(_PARTS, key=len)[::-1])})的?)?(.*?)(?:([ap])[.]?m)?")
_HOUR = f"(?P<hour>{INTEGER})"
_SHORT = f"差(?:(?P<short>{INTEGER})(?:分钟?)?|(?P<quarter>[一1]刻钟?))"
_FORMS = [
    re.compile(form)
    for form in (
        f"{_HOUR}(?:点钟?|时)[整正]?",
        f"{_HOUR}(?:点钟?|时)过?(?P<fraction>半|[一二两三123]刻)钟?",
        f"{_HOUR}(?:点钟?|时)过?(?P<minute>{INTEGER})(?:分钟?(?:(?P<second>{INTEGER})秒钟?)?)?整?",
        "(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::(?P<second>[0-9]{2})|分|整)?",
        f"{_HOUR}点(?:[搭踏]|(?=.+个字))(?P<marks>{INTEGER})(?:个字)?",
        f"{_HOUR}点钟?{_SHORT}",
        f"{_SHORT}(?<=[分钟刻])到?{_HOUR}点钟?",
    )
]


def read_clock(text: str) -> Clock | None:
    phrase = _PHRASE.fullmatch(text)
    if not phrase:
        return None
    name, dial, half = phrase.groups()
    part = _PARTS.get(name)
    if not dial:
        return Clock((timedelta(hours=part.start),), "hour", part) if part and not half else None
    if half and dial.isdigit():
        dial += "点"
    fields = next((match.groupdict() for form in _FORMS if (match := form.fullmatch(dial))), None)
    if fields is None or (past := _past_the_hour(fields, dial)) is None:
        return None
    hours = _hours(fields["hour"], part.hours if part else _HALVES.get(half))
    if half:
        hours = [hour for hour in hours if hour % 24 in _HALVES[half]]
    grain = "second" if fields.get("second") else "minute" if len(fields) > 1 else "hour"
    return Clock(tuple(timedelta(hours=hour) + past for hour in hours), grain) if hours else None


def _hours(text: str, window: range | None) -> list[int]:
    hour = _read_field(text)
    if hour is None or hour > 24:
        return []
    on_a_dial = 1 <= hour <= 12
    if window is None:
        return [hour, hour + 12] if on_a_dial and text[0] not in "0零" else [hour]
    step = 12 if on_a_dial else 24
    return [candidate for candidate in window if candidate % step == hour % step]


def _past_the_hour(fields: dict[str, str], dial: str) -> timedelta | None:
    if fraction := fields.get("fraction"):
        return timedelta(minutes=15 * (read_integer(fraction[0]) or 2))
    if marks := fields.get("marks"):  # Cantonese counts the figures on the dial
        count = read_integer(marks)
        return timedelta(minutes=5 * count) if count and count < 12 else None
    if fields.get("quarter"):
        return timedelta(minutes=-15)
    minutes = fields.get("minute") or fields.get("short") or "00"
    if len(minutes) == 1 and minutes != "十" and not re.search("[分过差]", dial):
        return None  # 三点五 is a decimal, or 3:50 cut short
    minute, second = _read_field(minutes), _read_field(fields.get("second") or "0")
    if minute is None or second is None or minute > 59 or second > 59:
        return None
    return timedelta(minutes=-minute if fields.get("short") else minute, seconds=second)


def _read_field(text: str) -> int | None:
    """An hour, minute or second, which may be padded: 零五."""
    if len(text) == 2 and text[0] in "零〇" and (digits := read_digits(text)):
        return int(digits)
    return read_integer(text)
