import shutil

import pytest

from silstm.model.folder import BUILTIN, CARD
from silstm.serving.examples import examples_for, in_card

CARD_TEXT = """# A model

- Not an example

## Examples

Try these:

* A follow-up: `杭州天气` → `那明天呢`
* 明早7：30叫我
* 追问：开灯 -> 关了吧

## Limits

- Nor is this
"""


def test_a_cards_examples_are_the_list_items_under_their_heading():
    assert [(each.title, each.turns) for each in in_card(CARD_TEXT)] == [
        ("A follow-up", ["杭州天气", "那明天呢"]),
        ("", ["明早7：30叫我"]),
        ("追问", ["开灯", "关了吧"]),
    ]


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(BUILTIN, tmp_path / "model", ignore=shutil.ignore_patterns(CARD))


def test_rules_give_the_examples_only_where_the_card_has_none(model, tmp_path):
    rules = tmp_path / "rules.yaml"
    rules.write_text(
        "language: zh\nintents:\n"
        "  light: {data: [{sentences: ['开灯']}]}\n"
        "  call: {data: [{sentences: ['打给{contact_name}']}]}\n",
        "utf-8",
    )
    assert examples_for(model, []) == []
    assert [(each.title, each.turns) for each in examples_for(model, [rules])] == [
        ("light", ["开灯"])
    ]
    (model / CARD).write_text(CARD_TEXT, "utf-8")
    assert examples_for(model, [rules]) == list(in_card(CARD_TEXT))
