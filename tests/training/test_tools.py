"""A model from a tools file and a few calls."""

import json

import pytest

pytestmark = pytest.mark.slow

SEAT = {"type": "string", "enum": ["driver", "passenger"]}
TOOLS = {
    "set_fan": {
        "properties": {"seat": SEAT, "level": {"type": "integer", "minimum": 1, "maximum": 7}},
        "required": ["level"],
    },
    "seat_heating": {"properties": {"seat": SEAT, "on": {"type": "boolean"}}},
    "set_timer": {"properties": {"minutes": {"type": "number"}}},
}
SEATS = {
    "": None,
    "主驾": "driver",
    "司机那边": "driver",
    "副驾": "passenger",
    "乘客那边": "passenger",
}


def rows():
    for said, seat in SEATS.items():
        own = {"seat": seat} if seat else {}
        for level, number in enumerate("一二三四五", 1):
            verb = ("调到", "开到", "设为")[level % 3]
            yield f"{said}风量{verb}{number}档", "set_fan", own | {"level": level}
        for verb, on in {"打开": True, "开启": True, "关掉": False, "关闭": False}.items():
            yield f"{verb}{said}座椅加热", "seat_heating", own | {"on": on}
    yield "调一下风量", "set_fan", {}
    for said, minutes in {"十分钟": 10, "半小时": 30, "五分钟": 5, "两个小时": 120}.items():
        yield f"倒计时{said}", "set_timer", {"minutes": minutes}
        yield f"定一个{said}的计时器", "set_timer", {"minutes": minutes}


@pytest.fixture(scope="module")
def nlu(train, write):
    tools = [{"name": name, "inputSchema": schema} for name, schema in TOOLS.items()]
    lines = (
        json.dumps({"text": text, "calls": [{"name": name, "arguments": arguments}]}) + "\n"
        for text, name, arguments in rows()
    )
    return train(
        write("".join(lines), "calls.jsonl"),
        *("training.epochs=5", "training.small_data=600", "training.held_out=0"),
        tools=write(json.dumps({"tools": tools}), "tools.json"),
    ).nlu


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("把司机那边的风量调到六档", {"seat": "driver", "level": 6}),
        ("帮我关掉乘客那边的座椅加热", {"seat": "passenger", "on": False}),
        ("倒计时一个半小时", {"minutes": 90}),
        ("关掉副驾座椅加热", {"seat": "passenger", "on": False}),  # an example
    ],
)
def test_arguments_have_the_schemas_values_types_and_units(nlu, text, arguments):
    (call,) = nlu.parse(text).to_tool_calls()
    assert json.loads(call["function"]["arguments"]) == arguments


def test_a_value_out_of_range_is_reported_and_never_clamped(nlu):
    turn = nlu.parse("风量调到九档")
    assert (turn.intents[0].arguments, turn.intents[0].invalid) == ({"level": 9}, ("level",))
    assert turn.to_tool_calls() == [] and turn.parse_confidence < 0.5


def test_a_missing_argument_is_reported_and_an_answer_completes_the_call(nlu):
    turn = nlu.parse("调一下风量")
    assert turn.intents[0].missing == ("level",) and turn.to_tool_calls() == []
    session = nlu.session()
    session.remember("set_fan", {"seat": "passenger"})
    (request,) = session.parse("三档", expect="level").intents
    assert request.arguments == {"seat": "passenger", "level": 3} and request.is_complete


def test_single_turns_teach_follow_ups(nlu, assert_batch_equals_stream):
    session, texts = nlu.session(), ["副驾风量调到三档", "不对是五档"]
    (request,) = [session.parse(text) for text in texts][-1].intents
    assert request.arguments == {"seat": "passenger", "level": 5}
    assert (request.carried, request.replaces) == (("seat",), True)
    assert not nlu.parse(texts[-1]).intents[0].in_scope
    assert_batch_equals_stream(nlu, texts)
