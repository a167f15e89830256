import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from websockets.sync.client import connect

pytestmark = pytest.mark.slow

ROUTE, SONG, CALL, CANCEL = "导航去机场", "我想听周杰伦的青花瓷", "打电话给10086", "取消"


def ask(socket, text, **options):
    socket.send(json.dumps({"text": text, **options}))
    return json.loads(socket.recv())


def test_http_gives_the_librarys_parses_for_interleaved_sessions(server, nlu, log, differences):
    def client(share):
        mine = [(n, *pair) for n, pair in enumerate(log) if sum(pair[0].encode()) % 8 == share]
        return [(n, server.parse(text, session)) for n, session, text in mine]

    with ThreadPoolExecutor(8) as pool:
        parses = dict(pair for part in pool.map(client, range(8)) for pair in part)
    count = differences([parses[n] for n in range(len(log))], nlu.parse_stream(log))
    assert count == 0


def test_the_websocket_gives_the_librarys_parses(server, nlu, log, differences):
    with connect(server.stream_url, proxy=None) as socket:
        parses = [ask(socket, text, session_id=f"ws-{session}") for session, text in log]
    count = differences(parses, nlu.parse_stream(log))
    assert count == 0


def test_a_batch_gives_the_librarys_parses(server, nlu, log, differences):
    sessions = {"empty": []}
    for session, text in log:
        sessions.setdefault(session, []).append(text)
    answer = server.http.post("/v1/batch", json={"sessions": list(sessions.values())}).json()
    pairs = zip(answer, nlu.parse_sessions(sessions.values()), strict=True)
    count = sum(differences(*pair) for pair in pairs)
    assert count == 0


def test_a_partial_transcript_is_not_remembered_and_a_connection_is_one_session(server, nlu):
    session = nlu.session()
    with connect(server.stream_url, proxy=None) as socket:
        first = ask(socket, ROUTE)
        assert first["intent"] == session.parse(ROUTE).intent
        shown = {"session": first["session"]}
        assert ask(socket, SONG, partial=True) == session.peek(SONG).to_dict() | shown
        assert ask(socket, "字" * 513)["status"] == 422
        assert ask(socket, CANCEL)["intent"] == "navigation.cancel_navigation"


def test_a_named_stream_shares_its_session_with_http(server):
    with connect(f"{server.stream_url}?session_id=named", proxy=None) as socket:
        ask(socket, CALL)
    assert server.parse(CANCEL, "named")["intent"] == "phone_call.cancel"


@pytest.mark.parametrize(
    "hints",
    [
        {"expect": "destination"},
        {"intents": ["music.play"]},
        {"alternatives": ["西湖", "西沪"]},
        {"now": datetime(2027, 1, 1, 10)},
    ],
)
def test_hints_mean_what_they_do_in_the_library(server, nlu, hints):
    sent = json.loads(json.dumps(hints, default=datetime.isoformat))
    assert server.parse("西胡", **sent) == nlu.parse("西胡", **hints).to_dict()


def test_an_answer_to_a_question_leaves_the_memory_alone(server):
    state = server.parse(ROUTE, "asked")["session"]["state"]
    assert server.parse("嗯对", "asked", confirm=True)["confirmed"] is True
    with connect(f"{server.stream_url}?session_id=asked", proxy=None) as socket:
        answer = ask(socket, "后面那个", choices=["林小舟", "林小周"])
    assert (answer["choice"], answer["session"]["state"]) == (1, state)


def test_wake_words_are_passed_over(start):
    server = start("--wake-word", "小迪小迪", "--wake-word", "林小周")
    (slot,) = server.parse("小迪小迪打电话给10086林小周", "a")["slots"]
    assert (slot["value"], slot["start"], slot["end"]) == ("10086", 8, 13)


def test_the_application_can_set_the_memory(server):
    assert server.parse(CANCEL, "acted", remember="music.play")["intent"] == "music.pause"
    done = {"intent": "music.play", "arguments": {"singer": "周杰伦"}}
    (past,) = server.parse("", "acted", remember=done)["session"]["state"]["requests"][:1]
    assert past.items() >= done.items()


@pytest.mark.parametrize("text", ["", "。", "🚗" + ROUTE, ROUTE * 102])
def test_empty_and_long_turns_parse_as_in_the_library(server, nlu, differences, text):
    assert differences([server.parse(text, f"length {len(text)}")], [nlu.parse(text)]) == 0


def test_a_sessions_thesauri_stay_with_it_alone_until_it_is_deleted(server, nlu):
    def called(session, **options):
        return server.parse("打电话给曾小满", session, **options)["slots"][0]["ids"]

    assert called("car/甲", thesauri={"contact_name": [{"value": "曾小满", "id": 7}]}) == ["7"]
    assert called("car/甲", thesauri={"song": ["晚风"]}) == called("car/甲") == ["7"]
    assert called("car/乙") == called(None) == []
    assert server.http.delete("/v1/sessions/car/甲").status_code == 204
    assert server.http.get("/v1/sessions/car/甲").json()["state"] == nlu.session().state
    assert called("car/甲") == []


def test_a_refused_turn_changes_nothing(server):
    server.parse(ROUTE, "refused")
    lists = {"contact_name": ["曾小满"]}
    assert server.post(SONG, "refused", thesauri=lists, expect="nothing").status_code == 422
    assert server.parse(CANCEL, "refused")["intent"] == "navigation.cancel_navigation"
    assert not server.parse("打电话给曾小满", "refused")["slots"][0]["listed"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"text": "字" * 513}, "512"),
        ({"text": ROUTE, "sessionId": "a"}, "sessionId"),
        ({"text": ROUTE, "intents": ["fly"]}, "unknown intent 'fly'"),
        ({"text": ROUTE, "thesauri": {"planet": ["火星"]}}, "unknown slot 'planet'"),
        ({"text": ROUTE, "thesauri": {"song": [{"valeu": "晚风"}]}}, "value"),
        ({"text": ROUTE, "thesauri": {"song": ["a"] * 20_001}}, "20000"),
        ({"text": ROUTE, "thesauri": {"song": ["a"] * 20_000, "singer": ["b"]}}, "20,000"),
        ({"text": ROUTE, "state": {"intent": None}}, "state.version"),
        ({"text": ROUTE, "remember": {"name": "music.play"}}, "remember"),
        ({"text": ROUTE, "defaults": {"area": "室" * 400}}, "1,024 bytes"),
        ({"text": ROUTE, "defaults": {"level": 10**30}}, "defaults"),
        ({"text": ROUTE, "choices": "林小舟"}, "choices"),
        ({"text": "\ud800"}, "JSON"),
        (dict.fromkeys(range(2000)), "keys are wrong"),
    ],
)
def test_a_refusal_names_the_cause(server, body, named):
    response = server.http.post("/v1/parse", content=json.dumps(body))
    assert response.status_code == 422
    assert named in response.json()["error"]


def test_a_batch_with_one_long_turn_is_refused_with_its_place(server):
    response = server.http.post("/v1/batch", json={"sessions": [[ROUTE], [CANCEL, "字" * 513]]})
    assert (response.status_code, response.json()["error"][:13]) == (422, "sessions.1.1:")


def test_single_turns_are_answered_while_a_batch_is_unfinished(server):
    body = {"sessions": [[ROUTE, CANCEL]] * 50_000}
    with server.http.stream("POST", "/v1/batch", json=body) as batch:
        pieces = batch.iter_raw()
        assert next(pieces).startswith(b"[[{")
        lists = {"contact_name": ["林小舟"]}
        assert server.parse(CALL, "beside", thesauri=lists)["slots"][0]["value"] == "10086"
        assert not next(pieces).endswith(b"]]")


def test_openapi_names_every_field_of_a_parse(server):
    schemas = server.http.get("/openapi.json").json()["components"]["schemas"]
    parse = server.parse(SONG, "described")
    assert schemas["SessionTurn"]["properties"].keys() == parse.keys()
    assert schemas["SessionSummary"]["properties"].keys() == parse["session"].keys()
    assert schemas["Intent"]["properties"].keys() == parse["intents"][0].keys()
    assert schemas["Slot"]["properties"].keys() == parse["slots"][0].keys()


def run_examples(http):
    """The response to each route's example in the OpenAPI document."""
    document, responses = http.get("/openapi.json").json(), {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            body, url = None, path
            if "requestBody" in operation:
                schema = operation["requestBody"]["content"]["application/json"]["schema"]
                (body,) = document["components"]["schemas"][schema["$ref"].split("/")[-1]][
                    "examples"
                ]
            for parameter in operation.get("parameters", []):
                (example,) = parameter["examples"].values()
                url = url.format(**{parameter["name"]: example["value"]})
            responses[method, path] = http.request(method, url, json=body)
    return responses


def test_every_example_of_the_api_pages_runs(server, start, small_dgm):
    assert all(r.is_success for r in run_examples(start("--model", small_dgm).http).values())
    responses = run_examples(server.http)
    assert "--config dgm" in responses.pop(("post", "/v1/relevance")).json()["error"]
    assert all(response.is_success for response in responses.values())
