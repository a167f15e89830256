import json
import re
from datetime import datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from silstm.model.parameters import nested
from silstm.model.spec import Spec
from silstm.runtime.nlu.arguments import ArgumentReader
from silstm.tool_calls import function_name
from silstm.types import Intent, Resolved, Slot, Turn


def slot(name, value, **more):
    return Slot(name, value, value, 0, 1, **more)


def arguments_of(slots):
    reader = ArgumentReader(Spec(intents=[None], slots=[], allowed=[[]]))
    return nested(reader.said(slots, None, None))


def calls(*requests, **options):
    turn = Turn(
        "", tuple(Intent(name, 1.0, arguments=arguments_of(slots)) for name, *slots in requests)
    )
    functions = [call["function"] for call in turn.to_tool_calls(**options)]
    return [(function["name"], json.loads(function["arguments"])) for function in functions]


def test_each_request_is_a_call_with_its_own_slots_and_id():
    found = calls(("open", slot("device", "空调")), ("open", slot("device", "车窗")))
    assert found == [("open", {"device": "空调"}), ("open", {"device": "车窗"})]
    first, second = Turn("", (Intent("a", 1.0),) * 2).to_tool_calls()
    assert first["type"] == "function" and first["id"] != second["id"]


def test_out_of_scope_is_no_call(nlu):
    assert nlu.parse("").to_tool_calls() == nlu.parse("他们单位下个月要搬家").to_tool_calls() == []
    assert calls(("chat",)) == [("chat", {})]


def test_the_caller_can_name_the_functions():
    assert calls(("开灯",), names={"开灯": "light_on"}) == [("light_on", {})]


def test_values_are_resolved_where_they_can_be():
    slots = [
        slot("degrees", "二十六", resolved=Resolved(26.0, "度")),
        slot("at", "七点", resolved=Resolved(datetime(2027, 1, 2, 7))),
        slot("long", "一分钟", resolved=Resolved(timedelta(minutes=1))),
        slot("phone", "零幺零", resolved=Resolved("010")),
        Slot("song", "晚凤", "晚风", 0, 2),
    ]
    wanted = {
        "degrees": 26,
        "at": "2027-01-02T07:00:00",
        "long": 60,
        "phone": "010",
        "song": "晚风",
    }
    assert repr(calls(("set", *slots))) == repr([("set", wanted)])


def test_repeats_are_lists_roles_are_apart_and_dots_nest():
    slots = [slot("via", "甲"), slot("via", "乙"), slot("city", "成都", role="from")]
    slots += [slot("seat.row", "后"), slot("a", "1"), slot("a.b", "2")]
    wanted = {"via": ["甲", "乙"], "city_from": "成都", "seat": {"row": "后"}, "a": "1", "a.b": "2"}
    assert calls(("go", *slots)) == [("go", wanted)]


@given(st.text(min_size=1, max_size=90))
def test_every_name_is_allowed_and_an_allowed_one_stays(intent):
    name = function_name(intent)
    assert re.fullmatch("[A-Za-z0-9_-]{1,64}", name)
    assert function_name(name) == name


def test_like_names_stay_apart():
    intents = ["a.b", "a/b", "a_b", "a b", "开灯", "关灯", "x" * 70, "x" * 71]
    assert len(set(map(function_name, intents))) == len(intents)
