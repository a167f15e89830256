import random

import pytest

from silstm.text.numerals import read_digits, read_integer, spell_digits, spell_integer


@pytest.mark.parametrize(
    ("text", "value"),
    {
        "零": 0, "〇": 0, "两": 2, "十": 10, "十五": 15, "一十五": 15, "二十六": 26, "廿三": 23,
        "26": 26, "007": 7, "两百三": 230, "二百零三": 203, "一百十": 110, "一千零十": 1010,
        "一万零五": 10005, "两万五": 25000, "一万五千三": 15300, "十万零五千": 105000,
        "3万": 30000, "3万5": 35000, "12万3000": 123000, "2百05": 205, "一亿二": 120000000,
        "三万亿": 3 * 10**12, "壹佰贰拾": 120,
    }.items(),
)  # fmt: skip
def test_reads_chinese_arabic_and_mixed_integers(text, value):
    assert read_integer(text) == value


@pytest.mark.parametrize(
    "text",
    [
        "", "三四", "三四十", "十三四", "二〇三〇", "十十", "百", "万一", "千万", "一百百", "两十",
        "十两", "一百两", "二十零五", "一百零", "一百零二十", "二十百", "一万二万", "1万25", "零十",
        "十几", "1.5", "-3", "²", "٣", "1_0", " 1", "9" * 5000, "一亿" * 500,
    ],
    ids=lambda text: text[:8],
)  # fmt: skip
def test_a_malformed_integer_is_none(text):
    assert read_integer(text) is None


@pytest.mark.parametrize(
    ("value", "text"),
    {
        0: "零", 10: "十", 15: "十五", 110: "一百一十", 1010: "一千零一十", 10005: "一万零五",
        150000: "十五万", 100000001: "一亿零一", -15: "负十五",
    }.items(),
)  # fmt: skip
def test_spells_the_standard_form(value, text):
    assert spell_integer(value) == text


def test_spelt_integers_read_back():
    rng = random.Random(0)
    sparse = ["".join(rng.choices("0000123456789", k=rng.randint(1, 16))) for _ in range(3000)]
    for n in [*range(1200), *map(int, sparse)]:
        assert read_integer(spell_integer(n)) == n


def test_digits_are_read_one_by_one():
    assert read_digits("幺零零八六") == read_digits("10086") == read_digits("1零0八6") == "10086"
    assert read_digits("二〇三〇") == "2030"
    assert spell_digits("0571") == "零五七一"


@pytest.mark.parametrize("text", ["", "二十", "一a", "1.5", "²", "٣"])
def test_anything_but_digits_is_none(text):
    assert read_digits(text) is None
