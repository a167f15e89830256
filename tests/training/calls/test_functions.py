import json

import pytest

from silstm.config import load_config
from silstm.formats import read_corpus
from silstm.lexicon import Lexicon
from silstm.model.parameters import ABSENT, AS_SAID
from silstm.model.relations import Relation
from silstm.training.calls.notations import Notation, learn_notations
from silstm.training.calls.parameters import Functions
from silstm.training.data.examples import numbered
from silstm.training.data.schema import describe
from silstm.types import Entry, Tool


def turn(text, name, kind=None, **arguments):
    row = {"text": text, "calls": [{"name": name, "arguments": arguments}]}
    return row | {"kind": kind} if kind else row


@pytest.fixture
def learn(write):
    def run(rows, tools=(), thesauri=None):
        path = write("".join(json.dumps(row) + "\n" for row in rows), "calls.jsonl")
        functions = Functions(read_corpus(path).examples, tools, Lexicon.of(thesauri or {}))
        spec = functions.described(describe(functions.examples, load_config(), None), None)
        return numbered(functions.examples, spec), spec

    return run


def heard(example):
    return {span.name: example.heard(span) for span in example.spans}


@pytest.mark.parametrize(
    ("value", "text", "notation"),
    [
        ("0.75", "调到百分之七十五", Notation("number", "fraction")),
        (75, "调到百分之七十五", Notation("number")),
        (90, "一个半小时后叫我", Notation("duration", "分钟")),
        ("10086", "拨幺零零八六", Notation("digits")),
        ("2019-05-06", "查明天的天气", Notation("time", "%Y-%m-%d")),
        ("明天", "查明天的天气", None),
    ],
)
def test_the_labels_show_how_a_value_is_written(value, text, notation):
    assert learn_notations([("x", value, text)]).get("x") == notation


def test_a_value_is_found_by_its_alias_and_a_number_with_its_unit(learn):
    rows = [turn("主驾驶温度调到二十四度", "set", seat="主驾", value=24, unit="度")]
    tool = Tool("set", "", {"properties": {"unit": {"enum": ["度"]}, "seat": {}, "value": {}}})
    (example,), _ = learn(rows, [tool], {"seat": [Entry("主驾", ("主驾驶",))]})
    assert heard(example) == {"seat": "主驾驶", "value": "二十四度"}
    assert example.implied == (("unit", "度"),)


def test_only_values_that_several_turns_imply_are_stored(learn):
    rows = [
        turn("司机那边开窗", "open", seat="主驾"),
        turn("我这边开窗", "open", seat="主驾"),
        turn("打给老地方那位", "call", contact="林小舟"),
        turn("打给曾小满", "call", contact="曾小满"),
        turn("呼叫曾小满", "call", contact="曾小满"),
    ]
    _, spec = learn(rows)
    assert spec.values == [("seat", ABSENT), ("seat", AS_SAID), ("seat", "主驾")]


def test_a_value_from_the_last_turn_is_carried_and_not_implied(learn):
    rows = [{"turns": [turn("副驾开窗", "open", seat="副驾"), turn("关上", "close", seat="副驾")]}]
    (first, second), spec = learn(rows)
    assert (first.relation, second.relation) == (Relation.WHOLE, Relation.LABELLED)
    assert second.implied == () and spec.values == []


def test_a_pronoun_is_the_span_of_what_it_stands_for(learn):
    turns = [turn("宁波天气", "weather", city="宁波"), turn("导航去那儿", "go", destination="宁波")]
    (_, second), spec = learn([{"turns": turns}])
    assert heard(second) == {"destination": "那儿"}
    assert spec.parameters["go"]["destination"]["kind"] == "place"


def test_arguments_that_never_come_together_are_kept_apart(learn):
    rows = [turn(f"风量调到{n}", "set", value=n) for n in range(12)]
    rows += [turn("风量" + "开" * n + "最大", "set", limit="最大") for n in range(12)]
    _, spec = learn(rows)
    assert spec.parameters["set"]["value"]["apart"] == [[AS_SAID, "limit", AS_SAID]]


def test_a_tool_takes_a_slot_that_only_another_tools_examples_have(learn):
    tools = [Tool(name, "", {"properties": {"seat": {}}}) for name in ("open", "close")]
    _, spec = learn([turn("副驾开窗", "open", seat="副驾"), turn("关窗", "close")], tools)
    assert spec.allowed[spec.numbers["close"]] == ["seat"]


def test_an_argument_with_no_example_is_named_in_a_warning(learn, caplog):
    learn([turn("关窗", "close")], [Tool("close", "", {"properties": {"speed": {}}})])
    assert "never filled: speed" in caplog.text
