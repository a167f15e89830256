import random

import pytest

from silstm.text.numerals import spell_digits, spell_integer
from silstm.types import Resolved
from silstm.values import resolve

NUMBERS = {
    "二十六度": (26, "度"), "26.5度": (26.5, "度"), "零下五度": (-5, "度"), "两百三": (230, None),
    "百分之三十": (30, "percent"), "30%": (30, "percent"), "百分之百": (100, "percent"),
    "百分之零点五": (0.5, "percent"), "负百分之五": (-5, "percent"),
    "百分之一百二": (120, "percent"),
    "零": (0, None), "负三点一四": (-3.14, None), "-7": (-7, None), "–7": (-7, None),
    "两万五": (25000, None), "1.5万": (15000, None), "一点二亿": (120000000, None),
    "3千万": (30000000, None), "1,200,000": (1200000, None), "一零三点九": (103.9, None),
    "半": (0.5, None), "一半": (0.5, None), "半杯": (0.5, "杯"), "两斤半": (2.5, "斤"),
    "三个半": (3.5, "个"), "一个半小时": (1.5, "个小时"), "俩人": (2, "人"), "两张": (2, "张"),
    "四分之三": (0.75, None), "3/4": (0.75, None), "一又二分之一": (1.5, None),
    "千分之五": (0.005, None), "第三个": (3, "个"), "第12": (12, None), "第一百零八集": (108, "集"),
    "三块五": (3.5, "块"), "三块五毛二": (3.52, "块"), "十元零五分": (10.05, "元"),
    "五毛五": (0.55, "元"), "¥30": (30, "元"), "一百块钱": (100, "块钱"), "一米八": (1.8, "米"),
    "1米75": (1.75, "米"), "三十六度五": (36.5, "度"), "一斤二两": (1.2, "斤"), "十两": (10, "两"),
    "五千米": (5, "千米"), "一万五千米": (15000, "米"), "26℃": (26, "摄氏度"),
    "摄氏零下3度": (-3, "摄氏度"), "２６．５度。": (26.5, "度"), "二 十 六 度": (26, "度"),
    "兩萬塊！": (20000, "块"), "5 KG": (5, "kg"),
}  # fmt: skip


@pytest.mark.parametrize("text", NUMBERS)
def test_a_number_resolves_with_its_unit(text):
    resolved = resolve(text, "number")
    assert resolved == Resolved(*NUMBERS[text])
    assert type(resolved.value) is type(NUMBERS[text][0])


NOT_NUMBERS = """
    三四个 三五个 三、四个 三，四个 三四五 十几 二十多 十来个 一百左右 大约五个 三到五 3-5 3~5 ~5
    一点 一下 一些 万一 千万 三里屯 五月天 最大 度 半半 1/0 1.2.3 1,23 10² 第半个 负负一 三点二十
    倒数第二 八五折 百分之三十度 二十六度吧 二十六度和二十七度 七八十 两三百
"""


@pytest.mark.parametrize("text", NOT_NUMBERS.split())
def test_ranges_guesses_and_words_are_not_numbers(text):
    assert resolve(text, "number") is None


def test_spaced_digits_are_two_numbers():
    assert resolve("2 6", "number") is None


def test_spelt_numbers_come_back():
    rng = random.Random(1)
    for _ in range(1000):
        whole = rng.randrange(1, 10 ** rng.randint(1, 10))
        decimals = rng.choice(["", str(rng.randint(1, 999)).zfill(3)])
        sign, unit = rng.choice(["", "负"]), rng.choice(["度", "个", "元", "公里", None])
        text = sign + spell_integer(whole) + spell_digits(decimals and "点" + decimals)
        value = float(f"{'-' if sign else ''}{whole}.{decimals}")
        assert resolve(text + (unit or ""), "number") == Resolved(value, unit), text
