import pytest

from silstm.text.clauses import split_clauses
from silstm.text.tokens import split_characters


@pytest.mark.parametrize(
    ("text", "clauses"),
    [
        ("", []),
        ("，打开车窗，，放首歌。", ["打开车窗", "放首歌"]),
        ("打开 车窗、天窗", ["打开 车窗、天窗"]),
        ("好...等等！对吗？", ["好", "等等", "对吗"]),
        ("转1,200.5元,快点", ["转1,200.5元", "快点"]),
        ("ok. play it", ["ok", "play it"]),
    ],
)
def test_a_turn_is_cut_at_pauses_but_not_in_lists_or_numbers(text, clauses):
    found = split_clauses(text, split_characters(text))
    assert [text[each.starts[0] : each.ends[-1]] for each in found] == clauses


def test_a_part_of_a_turn_is_cut_only_inside_itself():
    text = "好，开窗，关门，谢谢"
    part = split_characters(text).part(1, 5)
    assert [each.symbols for each in split_clauses(text, part)] == ["开窗", "关门"]
