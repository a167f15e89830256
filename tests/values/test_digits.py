import random

import pytest

from silstm.text.numerals import spell_digits
from silstm.types import Resolved
from silstm.values import resolve


@pytest.mark.parametrize(
    ("text", "digits"),
    {
        "10086": "10086", "007": "007", "幺零零八六": "10086", "么么零": "110", "１１０。": "110",
        "138 0013-8000": "13800138000", "(010) 1234": "0101234", "+86 139": "+86139",
        "幺三九，零零幺": "139001", "幺三九四个八": "1398888", "洞拐两": "072", "一百一十": "110",
    }.items(),
)  # fmt: skip
def test_digit_strings_keep_every_digit(text, digits):
    assert resolve(text, "digits") == Resolved(digits)


@pytest.mark.parametrize("text", ["妈妈", "139转8", "1.5", "-5", "+", "两三", "三个", "幺三九十八"])
def test_a_string_with_anything_else_is_none(text):
    assert resolve(text, "digits") is None


def test_spelt_digits_come_back():
    rng = random.Random(2)
    for _ in range(300):
        digits = "".join(rng.choices("0123456789", k=rng.randint(1, 18)))
        spoken = spell_digits(digits).replace("一", rng.choice("一幺"))
        assert resolve(spoken, "digits") == Resolved(digits)
