from datetime import datetime

import pytest

from silstm.values import resolve
from silstm.values.conversion import convert


@pytest.mark.parametrize(
    ("text", "kind", "unit", "expected"),
    [
        ("百分之七十五", "number", None, 75),
        ("百分之七十五", "number", "fraction", 0.75),
        ("百分之五十九", "number", "fraction", 0.59),
        ("一半", "number", "percent", 50),
        ("0.5", "number", "percent", 0.5),
        ("三公里", "number", "米", 3000),
        ("两斤", "number", "千克", 1),
        ("八十六华氏度", "number", "摄氏度", 30),
        ("二十", "number", "米", 20),
        ("三公里", "number", "摄氏度", None),
        ("一个半小时", "duration", None, 5400),
        ("一个半小时", "duration", "分钟", 90),
        ("明天", "time", None, "2027-01-02"),
        ("明早七点", "time", None, "2027-01-02T07:00:00"),
        ("明早七点", "time", "%H:%M", "07:00"),
        ("幺零零八六", "digits", None, "10086"),
    ],
)
def test_a_value_is_given_in_the_functions_unit(text, kind, unit, expected):
    converted = convert(resolve(text, kind, now=datetime(2027, 1, 1, 10)), unit, text)
    assert repr(converted) == repr(expected)
