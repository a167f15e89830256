"""Rules over the built-in model, as an application meets them."""

from datetime import datetime

import pytest

import silstm
from silstm.config import Config
from silstm.formats import read_corpus, writer
from silstm.runtime.nlu.segmenter import joined

CONTACTS = {"contact_name": [{"value": "曾小满", "id": "7"}]}


@pytest.fixture(scope="module")
def ruled(car_rules):
    return silstm.load(rules=car_rules, wake_words=["小迪小迪"])


def slots(turn):
    assert all(turn.text[slot.start : slot.end] == slot.text for slot in turn.slots)
    return [(slot.name, slot.text, slot.value) for slot in turn.slots]


def test_a_rule_wins_and_says_so(nlu, ruled):
    assert nlu.parse("导航去月球").intent == "navigation.navigation"
    turn = ruled.parse("导航去月球")
    assert (turn.intent, turn.slots, turn.source) == ("OTHERS", (), "rule")
    assert (turn.parse_confidence, list(turn.ranking)) == (1.0, [("OTHERS", 1.0)])


def test_speech_that_a_rule_puts_out_of_scope_has_no_slots(ruled):
    turn = ruled.parse("别管后排")
    assert (turn.intent, turn.slots, turn.source) == ("OTHERS", (), "rule")


def test_other_turns_parse_as_without_rules(nlu, ruled):
    ours, theirs = ruled.parse("导航去机场"), nlu.parse("导航去机场")
    assert (ours.intent, ours.slots, ours.source) == (theirs.intent, theirs.slots, "model")


@pytest.mark.parametrize(
    "text",
    ["降下司机位车窗", "小迪小迪，降下司机位车窗。", "🚗 降下司机位車窗", "嗯降下司机位车窗吧"],
)
def test_a_rule_may_name_an_intent_and_slots_that_the_model_lacks(ruled, text):
    turn = ruled.parse(text)
    assert turn.intent == "window.open" and turn.intents[0].slots == turn.slots
    assert slots(turn) == [("position", "司机位", "主驾"), ("state", "", "open")]
    assert "window.open" in ruled.intents and {"position", "state"} <= set(ruled.slots)


def test_a_rule_moves_the_memory_in_a_session_and_in_a_batch(ruled):
    texts = ["放一首青花瓷", "老规矩", "打开车窗", "取消"]
    session = ruled.session()
    states = [(session.parse(text), session.state)[1] for text in texts]
    assert [(state["intent"], state["interrupted"]) for state in states[1:]] == [
        ("navigation.navigation", False),
        ("navigation.navigation", True),
        ("navigation.cancel_navigation", False),
    ]
    (turns,) = ruled.parse_sessions([texts])
    assert [turn.source for turn in turns] == ["model", "rule", "rule", "model"]
    assert turns[-1].intent == "navigation.cancel_navigation"


def test_a_rules_own_intent_can_be_remembered(ruled):
    told, parsed = ruled.session(), ruled.session()
    now = datetime(2027, 1, 1)
    told.remember("window.open", {"state": "open"}, now=now)
    parsed.parse("打开车窗", now=now)
    assert told.state == parsed.state


@pytest.mark.parametrize("name", ["曾小满", "增小满"])
def test_a_rule_reads_the_sessions_own_thesauri(ruled, name):
    turn = ruled.session(thesauri=CONTACTS).parse(f"滴滴{name}")
    assert (turn.source, slots(turn)) == ("rule", [("contact_name", name, "曾小满")])
    assert turn.slots[0].ids == ("7",)
    assert ruled.parse(f"滴滴{name}").source == "model"


def test_a_rules_slots_get_ids_and_resolved_values(ruled):
    session = ruled.session(thesauri={"zone": [{"value": "前排", "id": "z1"}]})
    zone, temperature = session.parse("前排温度调到二十六度").slots
    assert (zone.ids, zone.listed, temperature.resolved.value) == (("z1",), True, 26)
    assert slots(ruled.parse("摇一下幺零零八六")) == [("phone_num", "幺零零八六", "10086")]


def test_rules_obey_the_intents_that_are_allowed(ruled):
    for intent in ("window.open", "sunroof.open"):
        assert ruled.parse("透透气", intents=[intent]).intent == intent
    for text in ("打开车窗", "老规矩", "打凯车窗"):
        turn = ruled.parse(text, intents=["music.play"])
        assert turn.source == "model" and turn.intent in ("music.play", "OTHERS")
    assert ruled.parse("导航去月球", intents=["navigation.navigation"]).intent == "OTHERS"


@pytest.mark.parametrize("expect", ["destination", "position"])
def test_rules_apply_under_a_question(ruled, expect):
    assert slots(ruled.parse("老规矩", expect=expect)) == [("destination", "", "公司")]
    assert ruled.parse("打开车窗", expect=expect, intents=["music.play"]).intent == "window.open"


def test_rules_apply_to_partial_transcripts_and_alternatives(ruled):
    session = ruled.session()
    assert session.peek("老规矩").partial and session.state["intent"] is None
    assert session.parse("打开副驾车窗", alternatives=["打开后排车窗"]).slots[0].value == "副驾"


@pytest.mark.parametrize("format", ["nlpcc", "jsonl"])
def test_output_with_fixed_slots_reads_back_and_scores(ruled, format, tmp_path):
    both = "老规矩打开副驾车窗"
    parts = [ruled.parse("老规矩"), ruled.parse("打开副驾车窗".rjust(len(both)))]
    parts[0].text = both
    alone = list(map(ruled.parse, ["降下司机位车窗", "老规矩", "。透透气", "温度调到26度"]))
    path, line = tmp_path / "parsed", writer(format).line
    turns = [*alone, joined(parts)]
    path.write_text("".join(line("a", turn) for turn in turns), "utf-8")
    examples = read_corpus(path).examples
    for turn, example in zip(turns, examples, strict=True):
        assert example.text == turn.text
        assert {s[:4] for s in example.spans} == {
            (s.name, s.start, s.end, s.value) for s in turn.slots
        }
    assert {s.name: s.request for s in examples[-1].spans} == {
        "destination": 0,
        "state": 1,
        "position": 1,
    }
    path.write_text("".join(line("a", turn) for turn in alone), "utf-8")
    assert silstm.evaluate(ruled, path).metrics["joint_accuracy"] == 1


def test_training_leaves_out_the_fixed_slots_of_our_own_output(ruled, tmp_path):
    validate = pytest.importorskip("silstm.training.data.validate")
    path = tmp_path / "parsed.txt"
    path.write_text(writer("nlpcc").line("a", ruled.parse("打开副驾车窗")), "utf-8")
    (example,) = validate.usable(read_corpus(path).examples, Config())
    assert [span.name for span in example.spans] == ["position"]
