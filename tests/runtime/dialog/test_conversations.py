"""Whole conversations with the assistant model."""

import json
from datetime import datetime, timedelta

import pytest

import silstm

NOW = datetime(2027, 3, 1, 10)
WARMER = {"target": "空调", "property": "温度"}
CONVERSATIONS = [
    (["空调开到二十三", "再高一点"], [("increase", WARMER)]),
    (["空调开到二十三", "再高一点", "关掉吧"], [("turn_off", {"target": "空调"})]),
    (["声音大点", "再高一点"], [("increase", {"property": "音量"})]),
    (["温度调高两度", "再高一点"], [("increase", WARMER)]),
    (
        ["杭州今天天气", "那明天呢", "宁波呢"],
        [("get_weather", {"place": "宁波", "date": "2027-03-02"})],
    ),
    (["打开书房的台灯", "把它关掉"], [("turn_off", {"target": "台灯", "area": "书房"})]),
    (["宁波天气怎么样", "导航去那儿"], [("navigate", {"destination": "宁波"})]),
    (["打开车窗", "不对我说的是天窗"], [("turn_on", {"target": "天窗"})]),
    (
        ["主驾二十二度副驾二十六度"],
        [
            ("set_value", WARMER | {"position": "主驾", "value": 22, "unit": "度"}),
            ("set_value", WARMER | {"position": "副驾", "value": 26, "unit": "度"}),
        ],
    ),
    (
        ["左后和右后车窗都打开"],
        [("turn_on", {"target": "车窗", "position": side}) for side in ("左后", "右后")],
    ),
    (["副驾车窗打开", "打开空调"], [("turn_on", {"target": "空调"})]),
    (["打开车窗", "你冷不冷啊", "关上吧"], [("turn_off", {"target": "车窗"})]),
    (["把它关掉"], []),
    (["导航去那儿"], []),
    (["大灯关了吗"], [("get_state", {"target": "大灯"})]),
    (["半小时后打开加湿器"], []),
    (["车窗开一半"], [("set_value", {"target": "车窗", "value": 50, "unit": "%"})]),
    (["定个明早七点的闹钟", "改成七点半"], [("set_timer", {"time": "2027-03-02T07:30"})]),
    (["放周杰伦的晴天", "换他的稻香"], [("play", {"singer": "周杰伦", "song": "稻香"})]),
    (["给王小明打电话", "再打一个"], [("call", {"contact": "王小明"})]),
    (["每天七点叫我"], [("set_timer", {"time": "2027-03-02T07:00", "repeat": "每天"})]),
]


@pytest.fixture(scope="module")
def assistant():
    return silstm.load("assistant")


def calls(turn):
    return [(request.name, request.arguments) for request in turn.intents if request.in_scope]


@pytest.mark.parametrize(("texts", "expected"), CONVERSATIONS)
def test_the_last_turn_gives_whole_calls(assistant, texts, expected):
    session = assistant.session()
    assert calls([session.parse(text, now=NOW) for text in texts][-1]) == expected


def test_a_batch_and_a_resumed_state_give_what_a_session_gives(assistant):
    sessions = [texts for texts, _ in CONVERSATIONS]
    for texts, batched in zip(sessions, assistant.parse_sessions(sessions, now=NOW), strict=True):
        state = None
        for text, turn in zip(texts, batched, strict=True):
            session = assistant.session(state=state)
            assert calls(session.parse(text, now=NOW)) == calls(turn)
            state = json.loads(json.dumps(session.state))


def test_a_carried_value_is_named_and_is_no_slot(assistant):
    session = assistant.session()
    session.parse("打开司机那边的窗户")
    (request,) = session.parse("副驾也打开").intents
    assert request.arguments == {"target": "车窗", "position": "副驾"}
    assert (request.carried, request.replaces) == (("target",), False)
    assert [slot.text for slot in request.slots] == ["副驾"]
    assert session.parse("说错了是后排").intents[0].replaces


def test_a_repair_replaces_the_last_request_even_if_it_carries_nothing(assistant):
    session = assistant.session()
    texts = ("打开主驾车窗", "不对我说的是天窗", "打开空调")
    assert [session.parse(text).intents[0].replaces for text in texts] == [False, True, False]


def test_a_follow_up_is_no_surer_than_the_request_that_it_follows(assistant):
    session = assistant.session()
    session.parse("打开天窗")
    state = session.state
    state["requests"][0]["confidence"] = 0.3
    assert session.peek("把它关掉").parse_confidence > 0.8
    assert assistant.session(state=state).parse("把它关掉").parse_confidence <= 0.3
    assert assistant.session(state=state).parse("关闭空调").parse_confidence > 0.8


def test_what_is_said_beats_what_is_carried_and_that_a_default(assistant):
    session = assistant.session(defaults={"area": "卧室"})
    requests = [session.parse(text).intents[0] for text in ("开灯", "打开客厅的灯", "关了吧")]
    assert [(r.arguments["area"], r.defaulted) for r in requests] == [
        ("卧室", ("area",)),
        ("客厅", ()),
        ("客厅", ()),
    ]


@pytest.mark.parametrize("text", ["明天呢", "那明天呢"])
def test_what_the_application_did_can_be_followed_up(assistant, text):
    session = assistant.session()
    session.remember("get_weather", {"place": "杭州"}, now=NOW)
    assert calls(session.parse(text, now=NOW)) == [
        ("get_weather", {"place": "杭州", "date": "2027-03-02"})
    ]


@pytest.mark.parametrize(("seconds", "is_carried"), [(100, True), (140, False)])
def test_a_live_request_is_carried_for_two_minutes(assistant, seconds, is_carried):
    session = assistant.session()
    session.parse("打开天窗", now=NOW)
    turn = session.parse("把它关掉", now=NOW + timedelta(seconds=seconds))
    assert calls(turn) == [("turn_off", {"target": "天窗"})] * is_carried


def test_an_excluded_value_goes_only_to_its_own_argument(assistant):
    ((_, arguments),) = calls(assistant.parse("放点歌不要英文的"))
    assert arguments == {"exclude": "英文"}


@pytest.mark.parametrize("heard", ["书房小鲸灯", "书房小京灯"])
def test_a_users_own_device_needs_no_training(assistant, heard):
    session = assistant.session(thesauri={"target": ["书房小鲸灯"]})
    assert calls(session.parse(f"关掉{heard}")) == [("turn_off", {"target": "书房小鲸灯"})]
