import json
import subprocess
import sys

import pytest

import silstm
from silstm.model.folder import BUILTIN, open_folder
from silstm.model.graphs import open_graphs

CANCELS = {
    "放一首青花瓷": "music.pause",
    "下一首": "music.pause",
    "导航去机场": "navigation.cancel_navigation",
    "打电话给妈妈": "phone_call.cancel",
}


def slots(turn):
    return [(slot.name, slot.value) for slot in turn.slots]


@pytest.mark.parametrize(("before", "intent"), CANCELS.items())
@pytest.mark.parametrize("between", ["", "今天天气怎么样"])
def test_cancel_means_three_things(nlu, before, intent, between):
    session = nlu.session()
    session.parse(before)
    session.parse(between)
    assert session.parse("取消").intent == intent


@pytest.mark.slow
def test_a_saved_state_resumes_in_another_process(nlu):
    session = nlu.session()
    session.parse("导航去机场")
    code = "import json, sys, silstm; s = json.load(sys.stdin); print(silstm.load().session(state=s).parse('\\u53d6\\u6d88').intent)"  # noqa: E501
    said = subprocess.check_output(
        [sys.executable, "-c", code], input=json.dumps(session.state), text=True
    )
    assert said.strip() == "navigation.cancel_navigation"


def test_a_state_of_version_one_opens(nlu):
    state = {"version": 1, "intent": "music.play", "interrupted": True}
    assert nlu.session(state=state).state == state | {"version": 2, "requests": []}


@pytest.mark.parametrize(
    "state",
    [
        {},
        "music.play",
        {"version": 2, "intent": None, "interrupted": False},
        {"version": 3, "intent": None, "interrupted": False},
        {"version": 2, "intent": None, "interrupted": False, "requests": [{"intent": 1}]},
    ],
)
def test_a_foreign_state_is_refused(nlu, state):
    with pytest.raises(silstm.UsageError):
        nlu.session(state=state)


def test_reset_forgets_and_remember_sets(nlu):
    session = nlu.session()
    session.parse("导航去机场")
    session.reset()
    assert session.state == nlu.session().state
    session.remember("music.play")
    assert session.parse("取消").intent == "music.pause"


def test_peek_is_partial_and_not_remembered(nlu):
    session = nlu.session()
    before = session.state
    assert session.peek("导航去机场").partial
    assert session.state == before
    assert not session.parse("导航去机场").partial


def test_a_partial_span_at_the_end_is_not_corrected(nlu):
    session = nlu.session()
    assert slots(session.peek("我想听青花词")) == [("song", "青花词")]
    assert slots(session.peek("我想听青花词这首歌")) == [("song", "青花瓷")]


def test_a_sessions_contacts_reach_no_other_session(nlu):
    own = nlu.session(thesauri={"contact_name": ["曾小满"]})
    assert slots(own.parse("打给增小满")) == [("contact_name", "曾小满")]
    assert slots(nlu.session().parse("打给增小满")) == [("contact_name", "增小满")]
    own.update_thesauri(remove={"contact_name": ["曾小满"]}, add={"contact_name": ["林小舟"]})
    assert slots(own.parse("打给增小满")) == [("contact_name", "增小满")]
    assert own.parse("打给林小舟").slots[0].listed


def test_too_many_entries_of_a_sessions_own_are_refused(nlu):
    with pytest.raises(silstm.LimitError, match="20,000"):
        nlu.session(thesauri={"song": [f"歌{n}" for n in range(20_001)]})


@pytest.mark.parametrize(
    ("slot", "answer"),
    [
        ("destination", "小河口"),
        ("contact_name", "贺文轩"),
        ("song", "西湖"),
        ("contact_name", "青花瓷"),
    ],
)
def test_a_bare_answer_fills_the_expected_slot(nlu, slot, answer):
    assert slots(nlu.parse(answer, expect=slot)) == [(slot, answer)]


@pytest.mark.parametrize("intents", [None, ["navigation.navigation"]])
@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("取消", "navigation.cancel_navigation"),
        ("下一首", "music.next"),
        ("今天天气怎么样", "OTHERS"),
    ],
)
def test_a_question_can_be_left_unanswered(nlu, intents, text, intent):
    turn = nlu.parse(text, intents=intents, expect="destination")
    assert (turn.intent, turn.slots) == (intent, ())


@pytest.mark.parametrize("answer", ["周杰伦", "青花瓷", "小河口"])
def test_a_bare_answer_has_the_confidence_of_the_intent_that_is_reported(nlu, answer):
    stages, seen = open_graphs(BUILTIN), []

    def intents(inputs):
        seen.append(stages.intents(inputs))
        return seen[-1]

    watched = stages._replace(intents=intents, whole=None)
    built = silstm.Pipeline.from_graphs(
        watched, open_folder(None).featuriser, nlu.catalogue.lexicon
    )
    turn = built.parse(answer, expect="destination")
    assert slots(turn) == [("destination", answer)]
    assert turn.confidence == pytest.approx(
        seen[0]["probabilities"][0, nlu.spec.intent_number(turn.intent)]
    )


def test_a_refused_turn_of_the_expected_type_is_the_answer(nlu):
    stages = open_graphs(BUILTIN)

    def refusing(inputs):
        scores = stages.intents(inputs)["probabilities"]
        scores[:] = 0.001
        scores[:, 0] = 0.99
        return {"probabilities": scores}

    built = silstm.Pipeline.from_graphs(
        stages._replace(intents=refusing), open_folder(None).featuriser, nlu.catalogue.lexicon
    )
    assert slots(built.parse("10086", expect="phone_num")) == [("phone_num", "10086")]
    assert built.parse("我有三个苹果", expect="phone_num").slots == ()


@pytest.mark.parametrize("text", ["", " 。"])
def test_an_empty_turn_under_a_question_leaves_the_memory(nlu, text):
    state = {"version": 2, "intent": "music.play", "interrupted": True, "requests": []}
    session = nlu.session(state=state)
    assert session.parse(text, expect="destination").intent == "OTHERS"
    assert session.state == state


def test_a_command_outside_the_allowed_intents_is_out_of_scope(nlu):
    assert nlu.parse("导航去机场", intents=["music.play"]).intent == "OTHERS"
    assert nlu.parse("播放青花瓷", intents=["music.play"]).intent == "music.play"


@pytest.mark.parametrize(
    "hints",
    [
        {"intents": ["music.dance"]},
        {"intents": "music.play"},
        {"expect": "place"},
        {"now": "today"},
        {"alternatives": "西湖"},
    ],
)
def test_a_bad_hint_is_a_clear_error(nlu, hints):
    with pytest.raises(silstm.UsageError):
        nlu.parse("西湖", **hints)


def test_a_listed_alternative_beats_a_guess(nlu):
    session = nlu.session(thesauri={"contact_name": ["林小舟", "林小周"]})
    turn = session.parse("嗯打给林小州", alternatives=["打给林小洲", "打给林小周"])
    (slot,) = turn.slots
    assert (slot.text, slot.start, slot.value, slot.listed) == ("林小州", 3, "林小周", True)
    assert slots(session.parse("打给林小舟", alternatives=["打给林小周"])) == [
        ("contact_name", "林小舟")
    ]


def test_an_alternative_does_not_shorten_a_value_to_a_listed_part(nlu):
    turn = nlu.parse("导航去西湖文化馆", alternatives=["导航去西湖文华馆"])
    assert slots(turn) == [("destination", "西湖文化馆")]
