"""A resolved value in the unit and notation that a function takes."""

from datetime import datetime, timedelta

from silstm.types import Resolved

# Each unit's size in the first of its row. A fraction is a percentage written from 0 to 1.
_SIZES: tuple[dict[str, float], ...] = (
    {"percent": 1, "fraction": 100},
    {"秒": 1, "毫秒": 0.001, "分钟": 60, "小时": 3600, "天": 86400},
    {"米": 1, "公里": 1000, "千米": 1000, "里": 500, "厘米": 0.01, "公分": 0.01, "毫米": 0.001},
    {"克": 1, "千克": 1000, "公斤": 1000, "斤": 500, "两": 50, "毫克": 0.001},
    {"毫升": 1, "升": 1000},
    {"摄氏度": 1, "度": 1},
)
_ROWS = {unit: row for row in _SIZES for unit in row}
UNITS = tuple(_ROWS)
DURATION_UNITS = tuple(_SIZES[1])
TIME_FORMATS = (
    *("%Y-%m-%d", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S"),
    *("%H:%M", "%H:%M:%S"),
)
_DAY_GRAINS = ("day", "week", "month", "year")
_DECIMALS = 9  # past these lies only the noise of binary fractions


def convert(resolved: Resolved, unit: str | None, text: str) -> int | float | str | None:
    """The JSON value, or None if what `text` says cannot be given in `unit`.

    A time's unit is its `strftime` format, with Python 3.12's %:z for its zone.
    With no unit, a number is as it was said, a duration
    is in seconds, and a time is in ISO 8601. "percent" changes only a share: 一半 is 50.
    """
    value, said = resolved.value, resolved.unit
    if isinstance(value, str):
        return value
    if isinstance(value, datetime):
        if unit:
            return value.strftime(unit.replace("%:z", value.isoformat(timespec="seconds")[19:]))
        return (value.date() if resolved.grain in _DAY_GRAINS else value).isoformat()
    if isinstance(value, timedelta):
        value, said = value.total_seconds(), "秒"
    if said == "华氏度" and unit == "摄氏度":
        value, said = round((value - 32) / 1.8, 1), unit
    if unit == "percent":
        is_share = said is None and 0 < value < 1 and not {".", "点"} & {*text}
        value = round(100 * value, _DECIMALS) if is_share else value
    elif unit and said in _ROWS:
        if unit not in _ROWS[said]:
            return None
        value = round(value * _ROWS[said][said] / _ROWS[said][unit], _DECIMALS)
    return int(value) if isinstance(value, float) and value.is_integer() else value
