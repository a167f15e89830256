"""Days that come once a year under a name, and dates of the lunar calendar."""

import re
from calendar import SUNDAY, THURSDAY, monthrange
from datetime import date, timedelta

from silstm.text.numerals import read_integer
from silstm.values.cleaning import INTEGER

_FIXED = {
    "元旦 元旦节": (1, 1),
    "情人节": (2, 14),
    "妇女节 三八节 三八妇女节 女神节": (3, 8),
    "植树节": (3, 12),
    "白色情人节": (3, 14),
    "消费者权益日": (3, 15),
    "愚人节": (4, 1),
    "劳动节 五一 五一节 五一劳动节 五一国际劳动节": (5, 1),
    "青年节 五四青年节": (5, 4),
    "护士节": (5, 12),
    "儿童节 六一 六一节 六一儿童节 六一国际儿童节": (6, 1),
    "建党节 七一建党节": (7, 1),
    "建军节 八一建军节": (8, 1),
    "教师节": (9, 10),
    "国庆 国庆节 十一国庆 十一国庆节": (10, 1),
    "万圣节 万圣夜 万圣节前夜": (10, 31),
    "光棍节 双十一 双11": (11, 11),
    "双十二 双12": (12, 12),
    "平安夜 圣诞夜": (12, 24),
    "圣诞 圣诞节": (12, 25),
    "跨年夜": (12, 31),
}
_LUNAR = {
    "春节 农历新年": (1, 1),
    "元宵 元宵节": (1, 15),
    "龙抬头": (2, 2),
    "端午 端午节": (5, 5),
    "七夕 七夕节": (7, 7),
    "中元节": (7, 15),
    "中秋 中秋节 八月十五": (8, 15),
    "重阳 重阳节": (9, 9),
    "腊八 腊八节": (12, 8),
}
_FIXED_DAYS, _LUNAR_DAYS = (
    {name: day for names, day in table.items() for name in names.split()}
    for table in (_FIXED, _LUNAR)
)
_FLOATING = {"母亲节": (5, 2, SUNDAY), "父亲节": (6, 3, SUNDAY), "感恩节": (11, 4, THURSDAY)}
_EVE = ("除夕", "除夕夜", "大年三十", "年三十", "大年夜", "腊月三十")
_TERMS = frozenset(
    re.findall(
        "..",
        "小寒大寒立春雨水惊蛰春分清明谷雨立夏小满芒种夏至小暑大暑立秋处暑白露秋分寒露霜降立冬小雪大雪冬至",
    )
)
_MONTH_NAMES = {"正月": 1, "大年": 1, "冬月": 11, "腊月": 12}
_LUNAR_DATE = re.compile(
    f"([农阴旧]历的?)?(闰)?(?:({'|'.join(_MONTH_NAMES)})|({INTEGER})月)(初)?({INTEGER})[日号]?"
)


def nth_weekday(year: int, month: int, nth: int, weekday: int) -> date:
    """Count from 1, or -1 for the last. Raises ValueError if the month has too few."""
    first, length = monthrange(year, month)
    days = range((weekday - first) % 7 + 1, length + 1, 7)
    return date(year, month, days[-1] if nth < 0 else days[0] + 7 * (nth - 1))


def festival(text: str, year: int) -> date | None:
    """The day of that name in a Gregorian year. Raises ValueError outside the lunar tables."""
    text = text.removeprefix("国际")
    if text in _FIXED_DAYS:
        return date(year, *_FIXED_DAYS[text])
    if text in _FLOATING:
        return nth_weekday(year, *_FLOATING[text])
    if text in _EVE:
        return _from_lunar(year, 1, 1) - timedelta(days=1)
    if text in _LUNAR_DAYS:
        day = _from_lunar(year, *_LUNAR_DAYS[text])
        return day if day.year == year else _from_lunar(year - 1, *_LUNAR_DAYS[text])
    if (term := text.removesuffix("节")) in _TERMS:
        from borax.calendars.lunardate import TermUtils

        term_day: date = TermUtils.nth_term_day(year, term_name=term)
        return term_day
    return None


def lunar_date(text: str, year: int) -> date | None:
    """农历八月十五 or 正月初五 in a lunar year. Raises ValueError if it has no such day."""
    match = _LUNAR_DATE.fullmatch(text)
    if not match:
        return None
    calendar, leap, name, number, early, spoken_day = match.groups()
    if not (calendar or leap or name or early or spoken_day[0] == "廿"):
        return None
    month, day = _MONTH_NAMES[name] if name else read_integer(number), read_integer(spoken_day)
    if not month or not day or (early and day > 10):
        raise ValueError(text)
    if name == "大年" and day > 20:  # 大年二十九 comes before the new year
        year, month = year - 1, 12
    return _from_lunar(year, month, day, leap=bool(leap))


def _from_lunar(year: int, month: int, day: int, *, leap: bool = False) -> date:
    from borax.calendars.lunardate import LunarDate

    solar: date = LunarDate(year, month, day, int(leap)).to_solar_date()
    return solar
