from itertools import pairwise

import pytest

from silstm.lexicon import Lexicon
from silstm.runtime.nlu.clauses import along_rules, wordings
from silstm.runtime.nlu.matcher import Matcher
from silstm.runtime.nlu.request import Options, Request
from silstm.templates import Rules, Templates
from silstm.text.tokens import split_characters

NO_LISTS = Lexicon.of({})


@pytest.fixture(scope="module")
def rules(car_rules):
    return Rules(Templates.read([car_rules]))


@pytest.mark.parametrize(
    ("text", "forms"),
    [("然后再开窗", ["然后再开窗", "开窗"]), ("再见", ["再见"]), ("不要再开窗", ["不要再开窗"])],
)
def test_only_leading_connectives_are_left_out(text, forms):
    assert [form.symbols for form in wordings(split_characters(text))] == forms


@pytest.mark.parametrize(
    ("text", "edges", "expected"),
    [
        ("老规矩，再打开车窗", [0, 8], ["老规矩", "再打开车窗"]),
        ("导航去月球，放首歌", [0, 3, 8], ["导航去月球", "放首歌"]),
        ("放首歌，导航去月球", [0, 6, 8], ["放首歌", "导航去月球"]),
        ("打开车窗，算了", [0, 6], ["打开车窗算了"]),
        ("打开车窗，算了，放首歌", [0, 6, 9], ["打开车窗算了", "放首歌"]),
    ],
)
def test_cuts_follow_the_clauses_that_rules_match(rules, text, edges, expected):
    tokens = split_characters(text)
    moved = along_rules(text, tokens, edges, rules, NO_LISTS)
    assert [tokens.symbols[first:last] for first, last in pairwise(moved)] == expected


@pytest.mark.parametrize("text", ["再打开车窗", "顺便打凯车窗吧"])
def test_a_rule_answers_a_later_request_whatever_joins_it(nlu, rules, text):
    scores = [1.0] + [0.0] * (len(nlu.spec.intents) - 1)
    part, whole = (
        Request(text, split_characters(text), None, is_part, probabilities=scores)
        for is_part in (True, False)
    )
    for request in (part, whole):
        Matcher(nlu.spec, rules).match(request, NO_LISTS, Options())
    assert part.matched.rule.intent == "window.open"
    assert whole.matched is None
