from datetime import datetime

import pytest

from silstm.values import find_numbers, find_values, resolve

NOW = datetime(2027, 1, 1, 10)  # a Friday


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("温度调到二十六度", {"二十六": 26}),
        ("温度调到二十二度半", {"二十二度半": 22.5}),
        ("音量调到三成", {"三成": 30}),
        ("开三成五吧", {"三成五": 35}),
        ("车窗开一半就行", {"一半": 0.5}),
        ("亮度百分之七十五", {"百分之七十五": 75}),
        ("开四分之一的缝", {"四分之一": 0.25}),
        ("音量调到1/2", {"1/2": 0.5}),
        ("冰箱调到负5.5度", {"负5.5": -5.5}),
        ("国航 1,200元", {"1,200": 1200}),
        ("调到2-3度", {"2": 2, "3": 3}),
        ("调到2、3度", {"2": 2, "3": 3}),
        ("二十六度三档风", {"二十六": 26, "三": 3}),
        ("二十六度半小时", {"二十六": 26, "半": 0.5}),
        ("开到一档", {"一": 1}),
        ("看一下，调高一点", {}),
        ("来三四个", {}),
    ],
)
def test_numbers_are_found_whole(text, numbers):
    said = [text[start:end] for start, end in find_numbers(text)]
    assert {each: resolve(each, "number").value for each in said} == numbers


@pytest.mark.parametrize(
    ("text", "kind", "stretches"),
    [
        ("国航 1,200元，东航900元", "number", ["1,200元", "900元"]),
        ("放第三首，看一下", "number", ["第三首"]),
        ("打给幺三八 0013-8000吧", "digits", ["幺三八 0013-8000"]),
        ("最快1小时50分，或者半个钟", "duration", ["1小时50分", "半个钟"]),
        ("在下周三十点开会", "time", ["下周三十点"]),
        ("每个工作日早上七点叫我", "time", ["每个工作日早上七点"]),
        ("打开车窗", "time", []),
    ],
)
def test_the_longest_values_are_found_with_their_units(text, kind, stretches):
    found = find_values(text, kind, NOW)
    assert [text[start:end] for start, end, _ in found] == stretches
    assert [value for *_, value in found] == [resolve(s, kind, now=NOW) for s in stretches]
