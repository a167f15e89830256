"""Points in time: a day joined to a time of day, and the choice among their readings."""

import re
from datetime import UTC, date, datetime, time, timedelta

from silstm.types import Resolved
from silstm.values.cleaning import NUMERALS, clean
from silstm.values.clocks import Clock, read_clock
from silstm.values.dates import next_period, read_periods
from silstm.values.offsets import read_offset
from silstm.values.repeats import read_repeat

_NOW = frozenset(["现在", "此刻", "此时", "此时此刻", "当前", "目前", "马上", "立刻", "立即"])
_FILLERS = re.compile("^[在于]|(?:的时候|[那这当]一?天|(?<=[分半秒])时)$")
_CANTONESE = {
    "听(?=[日朝晚])": "明",
    "[琴寻噚](?=[日晚])": "昨",
    "出(?=年)": "明",
    "旧(?=年)": "去",
    "[而依]家|即刻": "现在",
}
_CANTONESE_START = re.compile(f"^(?:{'|'.join(f'({word})' for word in _CANTONESE)})")
_CONTRACTION = re.compile("^(今|明|昨|每|大?后|前(?=晚))儿?(早[上晨]?|朝早?|晨|晚上?|夜里?)")
_CONTRACTED = {"早": "早上", "朝": "早上", "晨": "早上", "晚": "晚上", "夜": "夜里"}
_ZONED = re.compile("[0-9-]{10}[t ][0-9:.]{5,}(?:z|[-+][0-9]{2}:?[0-9]{2})")
_SAME_TIME = re.compile("(.+?)的?(?:这个?时[候间]|这会儿|此时|此刻|现在)")
_JOINT = re.compile("(?:[那当]天)?[的 t,]?$")
# A time of day cannot start inside a numeral, except after a weekday: 周三三点.
_CUT = re.compile(
    f"(?<![{NUMERALS}:点时分差过])(?=[{NUMERALS}])|(?<=[周期拜].)|(?=[凌早清一大上中正晌午下傍黄晚夜深半后差朝晏挨])"
)
_SMALL_HOURS = 5
_DAY = timedelta(days=1)


def read_time(text: str, now: datetime) -> Resolved | None:
    try:
        return _read(text, now.replace(microsecond=0))
    except (ValueError, OverflowError):  # no such date, or one beyond the calendar
        return None


def revised_time(text: str, said: Resolved, earlier: datetime, now: datetime) -> Resolved:
    """A time that takes the place of an earlier one, whose day or hour it keeps if it names none.

    After 明早七点, 七点半 is that same morning, and 后天 is at seven.
    """
    hour = timedelta(hours=earlier.hour, minutes=earlier.minute)
    if clock := read_clock(clean(text)):
        if hour:
            nearest = min(clock.readings, key=lambda reading: abs(reading - hour))
            clock = clock._replace(readings=(nearest,))
        revised = _next_time([earlier.date()], clock, now)
    elif said.grain == "day" and hour and isinstance(said.value, datetime):
        revised = said._replace(value=_on_the_wall(said.value.date(), hour, now), grain="minute")
    else:
        return said
    assert isinstance(revised.value, datetime)
    return revised if _instant(revised.value) > _instant(now) else said


def _read(text: str, now: datetime) -> Resolved | None:
    if match := _CANTONESE_START.match(text):
        text = [*_CANTONESE.values()][(match.lastindex or 0) - 1] + text[match.end() :]
    if text in _NOW:
        return Resolved(now, grain="second")
    if _ZONED.fullmatch(text):
        stated = datetime.fromisoformat(text.upper())
        return Resolved(stated.astimezone(now.tzinfo), grain="second") if now.tzinfo else None
    text = _FILLERS.sub("", text)
    if match := _CONTRACTION.match(text):
        text = f"{match[1]}天{_CONTRACTED[match[2][0]]}{text[match.end() :]}"
    if len(text) < 2:  # 早 and 晚 name a part of the day only beside a day or an hour
        return None
    today = now.date()
    if clock := read_clock(text):
        return _next_time([today + step * _DAY for step in (-1, 0, 1, 2)], clock, now)
    if (offset := read_offset(text)) and offset.grain != "day":
        return Resolved(_shift(now, offset.rest), grain=offset.grain)
    if match := _SAME_TIME.fullmatch(text):
        clock = Clock((timedelta(hours=now.hour, minutes=now.minute),), "minute")
        days = _days(match[1], clock, now)
        return _next_time(days, clock, now) if days else None
    for cut in _CUT.finditer(text, 1):
        if clock := read_clock(text[cut.start() :]):
            head = _JOINT.sub("", text[: cut.start()])
            if repeat := read_repeat(head, today):
                # Which of 7:00 and 19:00 repeats must not depend on when it was said.
                first = _next_time(repeat.days, clock._replace(readings=clock.readings[:1]), now)
                return first._replace(repeat=repeat.rule)
            if head and (days := _days(head, clock, now)):
                # A date in figures comes with a 24-hour clock.
                literal = clock._replace(readings=clock.readings[:1])
                return _next_time(days, literal if head.isascii() else clock, now)
    if repeat := read_repeat(text, today):
        start = next(day for day in repeat.days if day >= today)
        return Resolved(_on_the_wall(start, timedelta(), now), None, "day", repeat.rule)
    if periods := read_periods(text, today):
        start, grain = next_period(periods, today)
        return Resolved(_on_the_wall(start, timedelta(), now), grain=grain)
    return None


def _days(text: str, clock: Clock, now: datetime) -> list[date]:
    days = [period.start for period in read_periods(text, now.date()) if period.grain == "day"]
    # At half past midnight, 今晚两点 is still the night that began yesterday.
    if days and text[0] == "今" and now.hour < _SMALL_HOURS and clock.readings[0] >= _DAY:
        return [days[0] - _DAY, *days] if days == [now.date()] else days
    return days


def _next_time(days: list[date], clock: Clock, now: datetime) -> Resolved:
    """The first reading still to come, or the literal one if all are past."""
    part = clock.part
    lasts = timedelta(hours=part.end - part.start if part else 0)
    moments = (
        _on_the_wall(day, reading, now, fold)
        for day in days
        for reading in clock.readings
        for fold in ((0, 1) if now.tzinfo and day == now.date() else (0,))
    )
    present = _instant(now) - lasts
    coming = next((moment for moment in moments if _instant(moment) > present), None)
    moment = coming or _on_the_wall(days[0], clock.readings[0], now)
    return Resolved(moment, part.name if part else None, clock.grain)


def _on_the_wall(day: date, reading: timedelta, now: datetime, fold: int = 0) -> datetime:
    """When the clocks of `now`'s zone show this. A time that they skip moves on by the gap."""
    wall = datetime.combine(day, time(), now.tzinfo) + reading
    return _shift(wall.replace(fold=fold), timedelta())


def _instant(moment: datetime) -> datetime:
    # Within one zone Python adds and compares wall times, which is wrong across a clock change.
    return moment.astimezone(UTC) if moment.tzinfo else moment


def _shift(moment: datetime, length: timedelta) -> datetime:
    shifted = _instant(moment) + length
    return shifted.astimezone(moment.tzinfo) if moment.tzinfo else shifted
