import json
from datetime import datetime, timedelta

import pytest

import silstm
from silstm.runtime.dialog.state import MAX_REQUESTS, DialogState, PastRequest


def test_the_state_holds_the_last_requests_and_no_turns_text(nlu):
    session = nlu.session()
    for _ in range(MAX_REQUESTS + 2):
        session.parse("麻烦导航去西湖")
    saved = json.dumps(session.state, ensure_ascii=False)
    assert (
        len(session.state["requests"]) == MAX_REQUESTS and "西湖" in saved and "麻烦" not in saved
    )
    assert nlu.session(state=json.loads(saved)).state == session.state


def test_a_state_survives_a_model_that_lacks_its_intent(nlu):
    state = DialogState().after(PastRequest("fridge.open", {"door": "左"})).to_dict()
    assert nlu.session(state=state).parse("导航去西湖").intent == "navigation.navigation"


def test_a_request_too_large_to_keep_leaves_nothing_to_refer_to():
    state = DialogState().after(PastRequest("a", {})).after(PastRequest("b", {"x": "长" * 400}))
    assert (state.intent, state.requests) == ("b", ())


def test_only_a_live_turns_requests_expire():
    state = DialogState().after(PastRequest("a", {}, 0.0)).after(PastRequest("b", {}, 100.0))
    assert [request.intent for request in state.recent(200.0, 120)] == ["b"]
    assert len(state.recent(None, 120)) == 2


def test_changing_a_result_or_a_saved_state_leaves_the_session_alone(nlu):
    session, now = nlu.session(), datetime(2027, 1, 1)
    session.parse("导航去西湖", now=now).intents[0].arguments.clear()
    session.state["requests"][0]["arguments"].clear()
    session.peek("导航去机场", now=now + timedelta(seconds=1))
    assert [r["arguments"] for r in session.state["requests"]] == [{"destination": "西湖"}]


@pytest.mark.parametrize("arguments", ["杭州", {"place": object()}, {1: 2}])
def test_arguments_that_are_not_json_are_refused(nlu, arguments):
    with pytest.raises(silstm.UsageError, match="JSON"):
        nlu.session().remember("music.play", arguments)
    with pytest.raises(silstm.UsageError, match="JSON"):
        nlu.session(defaults=arguments)
