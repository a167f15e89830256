import random
import re
from datetime import datetime, timedelta

import pytest

from silstm.training.augment.typed_values import invent
from silstm.values import resolve

SEEN = {
    "number": "二十六度 第三个 30% 零下五度 三块五 两万五 五千米 十两 0 半杯 26℃ 最大",
    "digits": "10086 幺三八零零幺三八零零零 7 客服",
    "duration": "十分钟 一会儿",
    "time": "明早七点 今天 十分钟后 七点半 明天下午 最近",
}


def sample(kind, like, count=300):
    rng = random.Random(6)
    return [invent(kind, like, rng) for _ in range(count)]


@pytest.mark.parametrize(("kind", "like"), [(k, like) for k in SEEN for like in SEEN[k].split()])
def test_invented_values_resolve_and_vary_in_both_notations(kind, like):
    values = sample(kind, like)
    for step, value in enumerate(values):
        now = datetime(2026, 1, 1) + timedelta(hours=61 * step)
        assert resolve(value, kind, now=now), (value, now)
    assert len(set(values)) >= 20
    assert {bool(re.search("[0-9]", value)) for value in values} == {True, False}


@pytest.mark.parametrize(
    ("like", "shape"),
    [
        ("二十六度", ".+度"),
        ("第三首", "第[^.点]+首"),
        ("30%", "百分之.+|.+%"),
        ("零下五度", "零下.+度"),
    ],
)
def test_a_number_keeps_its_prefix_and_unit(like, shape):
    assert all(re.fullmatch(shape, value) for value in sample("number", like))


@pytest.mark.parametrize(
    ("like", "shape"),
    [("十分钟后", ".+后|再?过.+"), ("明早七点", ".+[点:].*"), ("今天", "[^点:]+")],
)
def test_a_time_mostly_keeps_its_family(like, shape):
    kept = [bool(re.fullmatch(shape, value)) for value in sample("time", like)]
    assert 0.7 < sum(kept) / len(kept) < 1


def test_the_seed_decides_the_values():
    assert sample("time", "明早七点", 20) == sample("time", "明早七点", 20)
