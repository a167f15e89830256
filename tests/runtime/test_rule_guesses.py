"""What rules must not take for one another, and what they give beside their slots."""

import json

import pytest

import silstm
from silstm.errors import DataError


@pytest.fixture
def load(tmp_path):
    def load(intents, thesauri=None, **rest):
        blocks = {
            name: {"data": [{"sentences": [b]} if isinstance(b, str) else b for b in own]}
            for name, own in intents.items()
        }
        path = tmp_path / "rules.json"
        path.write_text(json.dumps({"intents": blocks, **rest}), "utf-8")
        return silstm.load(rules=path, thesauri=thesauri)

    return load


def ruled(parser, text):
    request = parser.parse(text).intents[0]
    return (request.name, request.arguments) if request.source == "rule" else None


def test_a_real_word_or_another_action_is_no_mishearing(load):
    nlu = load(
        {
            "cool": ["制冷", "打开制冷模式"],
            "stop": ["停止"],
            "buy": ["买{1..999:n}股{s}"],
            "sell": ["卖出{1..999:n}股{s}"],
            "brighten": ["[调]亮一点"],
        },
        lists={"s": {"wildcard": True}},
    )
    texts = ["智能", "打开智能模式", "停滞", "卖100股茅台", "凉一点", "调凉一点"]
    assert [text for text in texts if ruled(nlu, text)] == []


def test_only_an_exact_match_has_confidence_one(load):
    nlu = load({"open": ["打开后备箱"]})
    turns = [nlu.parse(text) for text in ("打开后备箱", "嗯打开后备箱吧", "打凯后备箱")]
    assert {turn.intent for turn in turns} == {"open"}
    exact, with_fillers, misheard = (turn.parse_confidence for turn in turns)
    assert exact == 1 > with_fillers > misheard > 0.5


def test_a_near_match_loses_to_a_likelier_reading(load):
    nlu = load({"chicken": ["导航去鸡场"]})
    assert nlu.parse("导航去鸡场").intent == "chicken"
    assert nlu.parse("导航去机场").intent == "navigation.navigation"


def test_a_name_that_sounds_listed_is_the_correctors_to_judge(load):
    nlu = load({"pay": ["转{1..999:n}元给{payee}"]}, {"payee": ["张珊"]})
    turn, found = nlu.parse("转100元给张三"), nlu.catalogue.corrector.look_up("payee", "张三")
    assert (turn.slots[1].value, turn.slots[1].candidates) == (found.value, found.candidates)
    assert turn.parse_confidence <= max(found.candidates[0].score, 0.5)


def test_numbers_are_read_whole_and_never_joined_across_a_mark(load):
    nlu = load(
        {"heat": ["温度调到{t}度"], "volume": ["音量调到{0..100:n}"], "wait": ["等{1..100:n}小时"]},
        lists={"t": {"range": {"from": 16, "to": 30, "fractions": "halves"}}},
    )
    assert ruled(nlu, "温度调到二十二度半") == ("heat", {"t": 22.5})
    levels = [ruled(nlu, f"音量调到{said}")[1]["n"] for said in ("三成", "一半", "1/2", "百分之八")]
    assert levels == [30, 50, 50, 8]
    texts = ["温度调到2-3度", "温度调到2、3度", "温度调到2 3度", "等四分之三小时"]
    assert [text for text in texts if ruled(nlu, text)] == []


def test_a_mark_that_changes_the_meaning_counts(load):
    nlu = load({"open": ["不，(打开|开)后备箱"], "close": ["车窗关了"], "time": ["几点了"]})
    assert ruled(nlu, "不打开后备箱") is ruled(nlu, "车窗关了？") is None
    found = [ruled(nlu, text)[0] for text in ("不，开后备箱", "车窗，关了。", "几点了？")]
    assert found == ["open", "close", "time"]


def test_full_width_brackets_are_brackets(load):
    nlu = load({"open": ["（打开｜开）门"], "unlock": ["【帮我】解锁"]})
    assert [ruled(nlu, text) for text in ("开门", "解锁", "打开")] == [
        ("open", {}),
        ("unlock", {}),
        None,
    ]


def test_a_mistyped_list_is_warned_of(load, caplog):
    load({"open": ["打开{dor}"]}, lists={"door": {"values": ["前门"]}})
    assert "{dor}; did you mean {door}" in caplog.text


def test_required_keywords_are_required(load):
    nlu = load({"open": [{"sentences": ["[马上]开门"], "required_keywords": ["马上"]}]})
    assert [ruled(nlu, text) for text in ("马上开门", "开门")] == [("open", {}), None]


def opening(key, kind):
    return [{"sentences": ["打开{name}"], key: {"domain": kind}}]


@pytest.mark.parametrize(
    "lights", [opening("requires_context", "light"), opening("excludes_context", "lock")]
)
def test_a_values_context_or_a_sessions_list_gives_the_kind(load, lights):
    intents = {"unlock": opening("requires_context", "lock"), "on": lights}
    kinds = {"台灯": "light", "前门": "lock"}
    values = [{"in": name, "out": name, "context": {"domain": k}} for name, k in kinds.items()]
    listed = load(intents, lists={"name": {"values": values}})
    session = load(intents).session(thesauri={"name": list(kinds), "lock": ["前门"]})
    for parser in listed, session:
        assert [ruled(parser, f"打开{name}")[0] for name in kinds] == ["on", "unlock"]


def test_a_slot_of_the_context_comes_from_the_defaults_or_is_missing(load):
    nlu = load({"on": [{"sentences": ["开灯"], "requires_context": {"area": {"slot": True}}}]})
    (request,) = nlu.session(defaults={"area": "卧室"}).parse("开灯").intents
    assert (request.arguments, request.defaulted) == ({"area": "卧室"}, ("area",))
    turn = nlu.parse("开灯")
    assert (turn.intents[0].missing, turn.to_tool_calls()) == (("area",), [])


def test_fixed_slots_and_values_keep_their_json_types(load):
    fixed = {"level": 3, "on": True, "code": "007", "data": {"rgb": [1, 2]}}
    nlu = load(
        {"set": [{"sentences": ["{lamp}调成{white}[{spare}]"], "slots": fixed}]},
        lists={
            "lamp": {"values": [r"灯\(主卧\)"]},
            "white": {"values": [{"in": "暖光", "out": 2700}]},
            "spare": {"values": []},
        },
    )
    said = {"lamp": "灯(主卧)", "white": 2700}
    assert ruled(nlu, "灯(主卧)调成暖光") == ("set", fixed | said)


def test_a_wildcard_keeps_traditional_characters(load):
    nlu = load({"add": ["采购单加上{item}"]}, lists={"item": {"wildcard": True}})
    assert ruled(nlu, "採購單加上鳳梨") == ("add", {"item": "鳳梨"})


def test_an_empty_rules_file_is_refused(tmp_path):
    (tmp_path / "rules.yaml").write_text("\n", "utf-8")
    with pytest.raises(DataError, match="holds no templates"):
        silstm.load(rules=tmp_path / "rules.yaml")
