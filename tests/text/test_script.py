import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from silstm.text.normalise import name_key, tidy

# 後 and 麽 are in the simplified character set, but only traditional text uses them.
SIMPLIFIED = [c for c in map(chr, range(0x4E00, 0xA000)) if c.encode("gb2312", "ignore")]
SIMPLIFIED = [c for c in SIMPLIFIED if c not in "後麽"]


@pytest.mark.parametrize(
    "text", ["乾安县", "王乾", "鮀江街道", "於潜镇", "魏徵", "哪吒", "陈昇", "鴜鷺树镇", "瞭望塔"]
)
def test_a_simplified_name_keeps_its_characters(text):
    assert tidy(text) == text


@given(st.text(SIMPLIFIED, max_size=30))
def test_simplified_text_comes_back_unchanged(text):
    assert tidy(text) == text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("周杰倫", "周杰伦"),
        ("後來", "后来"),
        ("關於你", "关于你"),
        ("理髮店", "理发店"),
        ("人民廣场", "人民广场"),
        ("餅乾", "饼干"),
        ("乾安縣", "乾安县"),
        ("鮀江鎮", "鮀江镇"),
    ],
)
def test_a_traditional_name_is_simplified(text, value):
    assert tidy(text) == value


def test_matching_still_folds_what_a_value_keeps():
    assert name_key("乾杯") == name_key("干杯")


@pytest.mark.slow
def test_official_street_names_keep_their_characters_as_destinations(corpora, nlu):
    with (corpora / "lexicons" / "streets.csv").open(encoding="utf-8") as file:
        names = sorted({row["name"] for row in csv.DictReader(file) if row["name"].isalpha()})
    assert len(names) > 30_000
    assert [name for name in names if tidy(name) != name] == []
    turns = nlu.parse_sessions([[f"导航去{name}"] for name in names if name_key(name) != name])
    slots = [slot for (turn,) in turns for slot in turn.slots]
    assert len(slots) > 20
    assert [slot.value for slot in slots] == [slot.text for slot in slots]
