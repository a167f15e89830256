import random
from datetime import timedelta

import pytest

from silstm.text.numerals import spell_integer
from silstm.types import Resolved
from silstm.values import resolve


@pytest.mark.parametrize(
    ("text", "seconds"),
    {
        "一个半小时": 5400, "三十秒": 30, "一刻钟": 900, "三刻钟": 2700, "一小时二十分": 4800,
        "一小时二十": 4800, "一个小时零五分钟": 3900, "两天半": 216000, "1.5小时": 5400,
        "一点五个小时": 5400, "零点五小时": 1800, "半个钟头": 1800, "半小时": 1800, "半分钟": 30,
        "一分半": 90, "两分半钟": 150, "一分三十": 90, "一个小时半": 5400, "俩小时": 7200,
        "一天半小时": 88200, "一天半个小时": 88200, "一小时一刻钟": 4500, "四分之一小时": 900,
        "两个星期": 1209600, "一周零两天": 777600, "一百二十分钟": 7200, "1h30min": 5400,
        "01:30:00": 5400, "0.5秒": 0.5, "十分钟的时间": 600, "兩個鐘頭。": 7200, "１０ 分鐘": 600,
    }.items(),
)  # fmt: skip
def test_a_duration_resolves(text, seconds):
    assert resolve(text, "duration") == Resolved(timedelta(seconds=seconds))


NOT_DURATIONS = """
    一会儿 几分钟 两三分钟 十几秒 一个多小时 十分钟左右 五到十分钟 十分钟后 三十 分钟 三点五分
    一个月 半年 一年零三天 十秒五分钟 五分钟五分钟 一分五 1:30 -5分钟 一个半小时半 周三 三月五日
    99999999999999天
"""


@pytest.mark.parametrize("text", NOT_DURATIONS.split())
def test_vague_malformed_and_calendar_lengths_are_none(text):
    assert resolve(text, "duration") is None


def test_spelt_durations_come_back():
    rng = random.Random(3)
    units = {"days": ["天"], "hours": ["小时", "个小时", "个钟头"], "minutes": ["分", "分钟"]}
    units["seconds"] = ["秒", "秒钟"]
    for _ in range(1000):
        spell = rng.choice([spell_integer, str])
        counts = {unit: rng.randint(1, 59) for unit in units if rng.random() < 0.6} or {"days": 1}
        words = [spell(count) + rng.choice(units[unit]) for unit, count in counts.items()]
        text = rng.choice(["", "零"]).join(words)
        assert resolve(text, "duration") == Resolved(timedelta(**counts)), text
