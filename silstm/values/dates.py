"""Days, weeks, months and years: 后天, 下周三, 明年三月, 十五号, 中秋节, 三天后."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from silstm.text.numerals import read_digits, read_integer
from silstm.values.cleaning import INTEGER
from silstm.values.festivals import festival, lunar_date, nth_weekday
from silstm.values.offsets import add_months, read_offset


class Period(NamedTuple):
    start: date
    grain: str = "day"


_STEPS = {"今": 0, "本": 0, "这": 0, "明": 1, "来": 1, "后": 2, "昨": -1, "去": -1, "前": -2}
WEEKDAYS = {name: day for names in ("一二三四五六日", "1234567") for day, name in enumerate(names)}
WEEKDAYS |= {"天": 6, "七": 6}

WEEK = "(?:周|星期|礼拜)"
_WEEKDAY = f"([{''.join(WEEKDAYS)}])"
_WHICH = "(上{1,3}|下{1,3}|这|本)一?个?"
_NEAR_DAY = re.compile("(今|明|昨|大{0,3}[前后])(?:天|日|儿个?)|本日")
_IN_WEEK = re.compile(f"(?:{_WHICH})?{WEEK}(?:的?{WEEK})?(?:{_WEEKDAY}|(末))?")
_NEAR_MONTH = re.compile(f"{_WHICH}月份?的?(.*)")
_NEAR_YEAR = re.compile(f"(?:(今|明|来|去|大?[前后])|{_WHICH})年的?(.*)")
_YEAR = re.compile(f"(?:公元)?({INTEGER})年的?(.*)")
_MONTH = re.compile(f"({INTEGER}|元)月份?的?(.*)")
_DAY = re.compile(f"({INTEGER})[日号]?")
_NTH_WEEKDAY = re.compile(f"(?:第([一二三四五1-5])|最后一)个{WEEK}{_WEEKDAY}")
_NUMERIC = re.compile("([0-9]{4})([-/.])([0-9]{1,2})(?:\\2([0-9]{1,2})[日号]?)?")
_WITH_WEEKDAY = re.compile(f"(.+?)的?[(]?{WEEK}{_WEEKDAY}[)]?")
_NEIGHBOUR = re.compile("(.+?)的?(?<!最)([前后])一天")
_SAME_DAY = re.compile("(.+(?:年|月|周|星期|礼拜)[前后]?)的?今[天日]")
_OCCURRENCE = re.compile("([上下这])一?个(.+)")
_CALENDAR_FIRST = re.compile(f"^([农阴旧]历)的?({INTEGER}年|[今明去]年)")
_SOLAR = re.compile("^[公阳新]历的?")


def read_periods(text: str, today: date) -> list[Period]:
    """Every period near today that the text may name, in order. Most texts name one.

    Raises ValueError or OverflowError for a date that does not exist.
    """
    text = _SOLAR.sub("", text)
    if match := _CALENDAR_FIRST.match(text):
        text = match[2] + match[1] + text[match.end() :]
    if match := _NEIGHBOUR.fullmatch(text):
        step = timedelta(1 if match[2] == "后" else -1)
        days = read_periods(match[1], today)
        return [Period(day.start + step) for day in days if day.grain == "day"]
    if period := _read_fixed(text, today):
        return [period]
    if match := _SAME_DAY.fullmatch(text):
        return [_same_day(period, today) for period in read_periods(match[1], today)]
    return _read_week(text, today) or _read_recurring(text, today) or _read_checked(text, today)


def next_period(periods: list[Period], today: date) -> Period:
    """The first that is not over, or the first of all."""
    present = today.replace(day=1) if periods[0].grain == "month" else today
    return next((period for period in periods if period.start >= present), periods[0])


def _read_fixed(text: str, today: date) -> Period | None:
    if match := _NEAR_DAY.fullmatch(text):
        return Period(today + timedelta(_steps(match[1] or "本")))
    if match := _NEAR_MONTH.fullmatch(text):
        return _in_month(match[2], add_months(today.replace(day=1), _steps(match[1])))
    if match := _NEAR_YEAR.fullmatch(text):
        return _in_year(match[3], today.year + _steps(match[1] or match[2]), today)
    if match := _NUMERIC.fullmatch(text):
        if match[4] is None and match[2] == ".":
            return None  # a decimal
        start = date(int(match[1]), int(match[3]), int(match[4] or 1))
        return Period(start, "day" if match[4] else "month")
    if (offset := read_offset(text)) and offset.grain == "day":
        return Period(add_months(today, offset.months) + offset.rest)
    if (match := _YEAR.fullmatch(text)) and (named := _read_year(match[1], bool(match[2]), today)):
        return _in_year(match[2], named)
    return None


def _same_day(period: Period, today: date) -> Period:
    """Today's place in another week, month or year: 去年的今天."""
    start, grain = period
    if grain == "week":
        return Period(start + timedelta(today.weekday()))
    if grain == "day":
        return period
    return Period(
        start.replace(month=today.month if grain == "year" else start.month, day=today.day)
    )


def _steps(word: str) -> int:
    """How far 上上, 下, 明 or 大后 moves from the present day, week, month or year."""
    if word[0] in "上下":
        return len(word) if word[0] == "下" else -len(word)
    step = _STEPS[word[-1]]
    return step + word.count("大") * (1 if step > 0 else -1)


def _read_year(text: str, has_month: bool, today: date) -> int | None:
    digits = read_digits(text)
    # 27年 alone may be 27 years; 九八年 and 08年 cannot, though 三四年 can.
    if digits and len(digits) == 2:
        guess = not text.isascii() and (digits in "123456789" or digits == "35")
        if not has_month and (guess or (text.isascii() and text[0] != "0")):
            return None
        latest = today.year + 20
        return latest - (latest - int(digits)) % 100
    year = int(digits) if digits else read_integer(text)
    return year if year and 1000 <= year < 3000 else None


def _in_year(text: str, year: int, today: date | None = None) -> Period | None:
    """`today` is given where the year was named from it, as 今年 or 明年."""
    if not text:
        return Period(date(year, 1, 1), "year")
    if text == "最后一天":
        return Period(date(year, 12, 31))
    if day := festival(text, year):
        return Period(day)
    if today and re.search("腊月|冬月|历(?:十[一二]|1[12])月", text):
        # Until the Spring Festival, the last months of 今年 are those of the old lunar year.
        year -= today < (festival("春节", today.year) or today)
    if day := lunar_date(text, year):
        return Period(day)
    if match := _MONTH.fullmatch(text):
        month = 1 if match[1] == "元" else read_integer(match[1])
        return _in_month(match[2], date(year, month or 0, 1))
    return None


def _in_month(text: str, first: date) -> Period | None:
    if not text:
        return Period(first, "month")
    if text in ("底", "末", "月底", "月末", "最后一天"):
        return Period(first.replace(day=monthrange(first.year, first.month)[1]))
    if text == "第一天":
        return Period(first)
    if match := _DAY.fullmatch(text):
        return Period(first.replace(day=read_integer(match[1]) or 0))
    if match := _NTH_WEEKDAY.fullmatch(text):
        nth = read_integer(match[1] or "") or -1
        return Period(nth_weekday(first.year, first.month, nth, WEEKDAYS[match[2]]))
    return None


def _read_week(text: str, today: date) -> list[Period]:
    match = _IN_WEEK.fullmatch(text)
    if not match:
        return []
    which, weekday, weekend = match.groups()
    monday = today - timedelta(today.weekday())
    if not weekday and not weekend:
        return [Period(monday + timedelta(weeks=_steps(which)), "week")] if which else []
    weeks = [_steps(which)] if which else [-1, 0, 1]
    days = [5, 6] if weekend else [WEEKDAYS[weekday]]
    return [Period(monday + timedelta(day, weeks=week)) for week in weeks for day in days]


def _read_recurring(text: str, today: date) -> list[Period]:
    if match := _OCCURRENCE.fullmatch(text):  # 下个春节
        days = [period for period in _read_recurring(match[2], today) if period.grain == "day"]
        if match[1] == "上":
            return [day for day in days if day.start < today][-1:]
        return [day for day in days if day.start > today or match[1] == "这"]
    if text in ("月底", "月末") or (_DAY.fullmatch(text) and text[-1] in "日号"):
        first = today.replace(day=1)
        return _existing(lambda step: _in_month(text, add_months(first, step)), range(-1, 3))
    # 29 February may be eight years away.
    years = range(today.year - 1, today.year + 9)
    return _existing(lambda year: _in_year(text, year), years) if text != "最后一天" else []


def _existing(read: Callable[[int], Period | None], steps: Iterable[int]) -> list[Period]:
    periods: list[Period] = []
    for step in steps:
        with suppress(ValueError):
            period = read(step)
            if period is None or len(periods) == 4:
                break
            periods.append(period)
    return periods


def _read_checked(text: str, today: date) -> list[Period]:
    """A day followed by its weekday, which must agree, or a weekday of the week some weeks off."""
    match = _WITH_WEEKDAY.fullmatch(text)
    if not match:
        return []
    weekday = WEEKDAYS[match[2]]
    periods = read_periods(match[1], today)
    if not periods or (period := next_period(periods, today)).grain != "day":
        return []
    if read_offset(match[1]) and re.search(WEEK, match[1]):
        return [Period(period.start + timedelta(weekday - period.start.weekday()))]
    return [period] if period.start.weekday() == weekday else []
