import pytest

from silstm.text.marks import marked_symbols
from silstm.text.tokens import split_characters


@pytest.mark.parametrize(
    ("one", "other", "are_equal"),
    [
        ("不，打开后备箱", "不打开后备箱", False),
        ("车窗关了？", "车窗关了", False),
        ("调到2-3度", "调到23度", False),
        ("不 打 开", "不打开。", True),
        ("你好，打开车窗？", "你好打开车窗", True),
        ("几点了？", "几点了", True),
    ],
)
def test_only_a_mark_with_a_meaning_tells_two_turns_apart(one, other, are_equal):
    first, second = (marked_symbols(text, split_characters(text)) for text in (one, other))
    assert (first == second) is are_equal
