import random
import re

from silstm.model.forms import Form, Role
from silstm.training.forms.grammar import PATTERNS, Grammar, labelled


def test_the_markup_labels_each_token():
    turn = labelled("@negated:别开，@order+stop:关‹灯›<和>‹空调›")
    assert turn.text == "别开，关灯和空调"
    assert turn.forms == [1 << Form.NEGATED] * 2 + [1 << Form.ORDER | 1 << Form.STOP] * 5
    assert turn.roles[3:] == [Role.THING, Role.LINK, Role.THING, Role.THING_GOES_ON]
    assert [place for place, is_cut in enumerate(turn.cuts) if is_cut] == [2]


def test_drawn_turns_hold_no_notation_and_every_token_has_a_form():
    patterns = "".join(path.read_text("utf-8") for path in PATTERNS.glob("*.toml"))
    lists = {name: ["某某"] for name in re.findall(r"\{(\w+)\}", patterns)}
    grammar = Grammar(lists, random.Random(0))
    turns = [grammar.draw() for _ in range(3000)]
    assert [turn.text for turn in turns if set(turn.text) & set("{}()|*@~_")] == []
    assert all(all(turn.forms) for turn in turns)
