import asyncio
import json
from types import SimpleNamespace

import pytest

from silstm.serving.chat.history import recent_exchanges, session_after
from silstm.serving.chat.local import local_calls
from silstm.serving.chat.protocol import ChatRequest
from silstm.serving.chat.tools import tools_of
from silstm.serving.reload import Model
from silstm.types import Intent, Turn

ROUTE, NAVIGATE, CANCEL = "导航去机场", "navigation-navigation", "navigation-cancel_navigation"
TO_THE_AIRPORT = [(NAVIGATE, {"destination": "机场"})]


def user(content):
    return {"role": "user", "content": content}


def called(*functions):
    calls = [{"function": {"name": name, "arguments": given}} for name, given in functions]
    done = {"role": "assistant", "content": "好了", "tool_calls": None}
    return [{"role": "assistant", "tool_calls": calls}, {"role": "tool", "content": "ok"}, done]


def named(name):
    return {"type": "function", "function": {"name": name}}


REPLY = {"role": "assistant", "content": "嗯"}
NAVIGATING = [user("带我过去"), *called((NAVIGATE, '{"destination": "机场"}'))]


@pytest.fixture(scope="module")
def model(nlu):
    return Model(nlu)


@pytest.fixture
def answer(model, tool):
    def calls(*messages, threshold=0.9, model=model, **fields):
        tools = list(map(tool, [NAVIGATE, CANCEL, "music-pause", "music-next"]))
        request = ChatRequest(json.dumps({"messages": messages, "tools": tools} | fields).encode())
        exchanges, tools = recent_exchanges(request.messages), tools_of(request.tools)
        found = asyncio.run(local_calls(request, exchanges, tools, model, threshold))
        return [(c["function"]["name"], json.loads(c["function"]["arguments"])) for c in found]

    return calls


@pytest.fixture
def past(model):
    """The requests that a follow-up to these messages may refer to, the latest first."""

    def requests(*messages):
        *earlier, _ = recent_exchanges([*messages, user("关掉")])
        state = session_after(earlier, model.nlu, model.intents_by_function).state
        return [(request["intent"], request["arguments"]) for request in state["requests"]]

    return requests


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"tool_choice": "required", "parallel_tool_calls": False, "n": 1},
        {"tool_choice": named(NAVIGATE)},
        {"tool_choice": {"type": "allowed_tools", "allowed_tools": {"tools": [named(NAVIGATE)]}}},
    ],
)
def test_a_sure_command_is_answered(answer, fields):
    assert (
        answer({"role": "system", "content": "你是助手"}, user(ROUTE), **fields) == TO_THE_AIRPORT
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"threshold": 1.01},
        {"tools": None},
        {"tools": [named(CANCEL), 7, {"type": "custom"}]},
        {"tools": [named(NAVIGATE)]},  # which takes no arguments
        {"tool_choice": "none"},
        {"tool_choice": named(CANCEL)},
        {"tool_choice": {"type": "allowed_tools", "allowed_tools": {"tools": [named(CANCEL)]}}},
        {"tool_choice": ["auto"]},
        {"n": 2},
    ],
)
def test_what_the_request_does_not_allow_is_left_to_the_llm(answer, fields):
    assert answer(user(ROUTE), **fields) == []


@pytest.mark.parametrize(
    ("schema", "is_answered"),
    [
        ({"properties": {"destination": {"$ref": "#/$defs/a"}}, "$defs": {"a": {}}}, True),
        ({"required": ["destination", "mode"]}, False),
        ({"properties": {"destination": {"enum": ["家", "公司"]}}}, False),
        ({"properties": {"destination": {"format": "date"}}}, False),
        ({"properties": {"destination": {"type": "text"}}}, False),  # no such type
    ],
)
def test_the_arguments_must_satisfy_the_requests_own_schema(answer, tool, schema, is_answered):
    assert bool(answer(user(ROUTE), tools=[tool(NAVIGATE, **schema)])) == is_answered


def test_no_reference_outside_a_schema_is_followed(answer, tool, llm, tmp_path):
    (tmp_path / "anything.json").write_text("{}")
    for address in (f"{llm.url}/schema.json", (tmp_path / "anything.json").as_uri()):
        assert answer(user(ROUTE), tools=[tool(NAVIGATE, **{"$ref": address})]) == []
    assert llm.paths == []


def test_a_function_may_have_its_intents_own_name(answer, tool):
    name = "navigation.navigation"
    assert answer(user(ROUTE), tools=[tool(name)]) == [(name, {"destination": "机场"})]


def test_text_in_parts_is_read_but_not_beside_a_picture(answer):
    text, picture = {"type": "text", "text": ROUTE}, {"type": "image_url", "image_url": {}}
    assert answer(user([text])) == TO_THE_AIRPORT
    assert answer(user([text, picture])) == answer(user(None)) == answer(user(ROUTE * 200)) == []


@pytest.mark.parametrize("text", ["给我讲个笑话", "导航去机场然后给我讲个笑话", ""])
def test_chat_and_a_turn_that_is_partly_chat_are_left_whole(answer, text):
    assert answer(user(text), threshold=0) == []


def test_two_requests_are_two_calls_where_several_are_allowed(answer):
    turn = user("导航去机场然后下一首")
    assert answer(turn, threshold=0) == [*TO_THE_AIRPORT, ("music-next", {})]
    assert answer(turn, threshold=0, parallel_tool_calls=False) == []
    assert answer(turn, threshold=0, tool_choice=named(NAVIGATE)) == []


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [({"replaces": True}, {}, 2), ({}, {"replaces": True}, 0), ({}, {"missing": ("song",)}, 0)],
)
def test_a_turn_is_answered_whole_or_not_at_all(answer, first, second, count):
    turn = Turn("甲乙", (Intent("music.next", 1, **first), Intent("music.pause", 1, **second)))
    nlu = SimpleNamespace(session=lambda: SimpleNamespace(parse=lambda _: turn))
    model = SimpleNamespace(nlu=nlu, intents_by_function={}, is_quick=lambda _: False)
    assert len(answer(user(turn.text), model=model)) == count


def test_a_follow_up_goes_by_the_last_call(answer):
    playing = [user("来点动静"), *called(("music-play", "{}"))]
    assert answer(*playing, *NAVIGATING, user("取消"), threshold=0.5) == [(CANCEL, {})]
    assert answer(*NAVIGATING, *playing, user("取消"), threshold=0.5) == [("music-pause", {})]


def test_side_talk_keeps_the_thread_until_it_is_long(past):
    talk = [user("他们单位下个月要搬家"), REPLY]
    assert past(*NAVIGATING, *talk * 3) == [("navigation.navigation", {"destination": "机场"})]
    assert past(*NAVIGATING, *talk * 4) == []


@pytest.mark.parametrize(
    "later",
    [
        called(("get_weather", '{"place": "杭州"}')),
        called(("music-play", '{"song": "晚')),
        called(("music-play", "[1]")),
        called(("music-play", "{}"), ("get_weather", "{}")),
        [{"role": "assistant", "function_call": {"name": "get_weather", "arguments": "{}"}}],
        [{"role": "assistant", "tool_calls": [7]}],
        [{"role": "assistant", "content": "想听哪一首？"}],
    ],
    ids=range(7),
)
def test_nothing_older_is_referred_to_after_what_the_model_cannot_follow(past, later):
    assert past(*NAVIGATING, user("放首歌"), *later) == []


def test_the_thread_starts_again_after_a_function_that_the_model_lacks(past):
    later = called(("get_weather", "{}"), ("music.play", ""))
    assert past(*NAVIGATING, user("天气好就放首歌"), *later) == [("music.play", {})]
