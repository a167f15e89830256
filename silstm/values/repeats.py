"""Days that come round again: 每天, 工作日, 每周一三五, 每月十五号."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from silstm.values.dates import WEEK, WEEKDAYS, read_periods

_DAY = f"(?:{WEEK})?([{''.join(WEEKDAYS)}])"
_EVERY = "(?:每逢?|逢)一?个?"
_DAILY = re.compile(f"{_EVERY}[天日]|天天|日日")
_NAMED = re.compile(f"(?:{_EVERY})?(工作日)|{_EVERY}周末")
_FROM_TO = re.compile(f"(?:{_EVERY})?(?={WEEK}){_DAY}[到至]{_DAY}")
_LISTED = re.compile(f"{_EVERY}(?={WEEK})(?:{WEEK}的?(?={WEEK}))?((?:[和、,]?{_DAY})+)")
_DATED = re.compile(f"{_EVERY}([月年])的?(.+)")
_CODES = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")


class Repeat(NamedTuple):
    days: list[date]  # some of them, in order, from yesterday on: its night may still be running
    rule: str  # an RRULE of iCalendar (RFC 5545)


def read_repeat(text: str, today: date) -> Repeat | None:
    near = [today + timedelta(step) for step in range(-1, 9)]
    if _DAILY.fullmatch(text):
        return Repeat(near, "FREQ=DAILY")
    if weekdays := _weekdays(text):
        codes = ",".join(_CODES[day] for day in sorted(weekdays))
        return Repeat([d for d in near if d.weekday() in weekdays], f"FREQ=WEEKLY;BYDAY={codes}")
    if match := _DATED.fullmatch(text):
        days = [start for start, grain in read_periods(match[2], today) if grain == "day"]
        months, numbers = {day.month for day in days}, {day.day for day in days}
        # A rule can only repeat a date of the solar calendar, so not 中秋节.
        if len(days) > 1 and len(numbers) == 1 and (len(months) == 1) == (match[1] == "年"):
            return Repeat(days, "FREQ=YEARLY" if match[1] == "年" else "FREQ=MONTHLY")
    return None


def _weekdays(text: str) -> set[int]:
    if match := _NAMED.fullmatch(text):
        return set(range(5) if match[1] else (5, 6))
    if match := _FROM_TO.fullmatch(text):
        first, last = WEEKDAYS[match[1]], WEEKDAYS[match[2]]
        return {(first + step) % 7 for step in range((last - first) % 7 + 1)}
    if match := _LISTED.fullmatch(text):
        return {WEEKDAYS[day] for day in re.findall(_DAY, match[1])}
    return set()
