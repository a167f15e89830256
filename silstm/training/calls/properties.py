"""What a tool's JSON Schema says of each argument."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from silstm.model.parameters import Parameter
from silstm.values.conversion import DURATION_UNITS, UNITS

_ENGLISH_UNITS = {
    "milliseconds": "毫秒", "ms": "毫秒", "seconds": "秒", "minutes": "分钟", "hours": "小时",
    "days": "天", "meters": "米", "metres": "米", "kilometers": "公里", "kilometres": "公里",
    "km": "公里", "cm": "厘米", "mm": "毫米", "grams": "克", "kilograms": "千克", "kg": "千克",
    "ml": "毫升", "liters": "升", "litres": "升", "celsius": "摄氏度",
}  # fmt: skip
_UNIT = "|".join(sorted((unit for unit in UNITS if not unit.isascii()), key=len, reverse=True))
# 单位：分钟, 时长（秒）, 以米为单位, 分钟数.
_STATED_UNIT = re.compile(
    f"(?:单位[为是:：\\s]*|[（(]|以)({_UNIT})(?![\\w])|以?({_UNIT})(?:数|为单位)"
)
_TIME_FORMATS = {"date": "%Y-%m-%d", "date-time": "%Y-%m-%dT%H:%M:%S%:z", "time": "%H:%M:%S"}


class Property(NamedTuple):
    """`parameter` has what the schema settles. A plain string's notation is left to the labels."""

    parameter: Parameter
    is_number: bool


def properties(schema: dict[str, Any], prefix: str = "") -> dict[str, Property]:
    """Each argument by its flattened name."""
    found: dict[str, Property] = {}
    for name, own in schema.get("properties", {}).items():
        cases = list(_cases(own))
        if objects := [case for case in cases if "properties" in case]:
            found |= properties(objects[0], f"{prefix}{name}.")
        else:
            found[prefix + name] = _property(name, cases)
    return found


def _cases(schema: Any) -> Iterator[dict[str, Any]]:
    """A schema and its alternatives."""
    if isinstance(schema, dict):
        yield schema
        for key in ("anyOf", "oneOf", "allOf"):
            for case in schema.get(key, ()):
                yield from _cases(case)


def _types(cases: list[dict[str, Any]]) -> set[str]:
    given = [case.get("type", []) for case in cases]
    return {name for each in given for name in ([each] if isinstance(each, str) else each)}


def _property(name: str, cases: list[dict[str, Any]]) -> Property:
    parameter, outer = Parameter(), _types(cases) - {"null"}
    if outer == {"array"}:
        parameter["count"] = "list"
    elif outer and "array" not in outer:
        parameter["count"] = "one"
    cases = [*cases, *(item for case in cases for item in _cases(case.get("items")))]
    types = _types(cases)
    enum = [
        v for case in cases for v in case.get("enum", [case.get("const")]) if v not in (None, "")
    ]
    if enum or "boolean" in types:
        parameter["enum"] = enum or [True, False]
    is_number = not types.isdisjoint({"number", "integer"})
    if is_number:
        parameter["type"] = "number"
        if unit := _unit(name, cases):
            parameter["unit"] = unit
            parameter["type"] = "duration" if unit in DURATION_UNITS else "number"
    for case in cases:
        if case.get("format") in _TIME_FORMATS:
            parameter["type"], parameter["unit"] = "time", _TIME_FORMATS[case["format"]]
    return Property(parameter, is_number)


def _unit(name: str, cases: list[dict[str, Any]]) -> str | None:
    """As the name or the description states it. A range up to 1 or 100 is of shares."""
    words = f"{name} {' '.join(str(case.get('description', '')) for case in cases)}"
    if stated := _STATED_UNIT.search(words):
        return stated[1] or stated[2]
    for word in re.findall("[A-Z]?[a-z]+", words):
        if word.lower() in _ENGLISH_UNITS:
            return _ENGLISH_UNITS[word.lower()]
    highest = next((case["maximum"] for case in cases if "maximum" in case), None)
    return {1: "fraction", 100: "percent"}.get(highest or 0)
