"""Distances from the present: 十分钟后, 过半个小时, 两个月前."""

import re
from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple

from silstm.values.durations import DAY, MONTH, SECOND, YEAR, elapsed, read_parts

_OFFSET = re.compile("(再?过)?(.+?)(?:[以之过]?(后)|[以之]?(前))?")


class Offset(NamedTuple):
    months: int
    rest: timedelta
    grain: str  # "day" if it names a day of the calendar rather than an instant


def read_offset(text: str) -> Offset | None:
    match = _OFFSET.fullmatch(text)
    if not match:
        return None
    wait, length, later, earlier = match.groups()
    if bool(wait or later) == bool(earlier) or (parts := read_parts(length)) is None:
        return None
    # 十五日前, 2030年后 and 10:30:00前 are bounds set by a date or a time.
    if (earlier and length.endswith("日")) or parts.get(YEAR, 0) >= 1000 or ":" in length:
        return None
    months = 12 * parts.pop(YEAR, 0) + parts.pop(MONTH, 0)
    if months % 1 not in (0, 0.5):
        return None
    rest = elapsed(parts) + timedelta(15 if months % 1 else 0)
    whole_days = min(parts, default=DAY) >= DAY and not rest.seconds
    if months and not whole_days:
        return None
    grain = "second" if SECOND in parts or rest.seconds % 60 else "minute"
    sign = -1 if earlier else 1
    return Offset(sign * int(months), sign * rest, "day" if whole_days else grain)


def add_months(day: date, months: int) -> date:
    """The same day of another month, or that month's last if it is shorter."""
    year, month = divmod(12 * day.year + day.month - 1 + months, 12)
    first = date(year, month + 1, 1)
    return first.replace(day=min(day.day, monthrange(year, month + 1)[1]))
