import json
from types import SimpleNamespace

import pytest

from silstm.serving.rasa import parse_as_rasa
from silstm.types import Intent, Ranked, Slot, Turn

SONG = "我想听周杰伦的青花瓷"


def as_rasa(turn, threshold=0, labelled=()):
    nlu = SimpleNamespace(parse=lambda _: turn, spec=SimpleNamespace(combinations=labelled))
    return json.loads(parse_as_rasa(nlu, turn.text, threshold))


def test_the_ranking_and_each_entitys_role_and_confidence_are_the_turns():
    slots = (
        Slot("city", "杭州", "杭州", 1, 3, confidence=0.9, role="departure"),
        Slot("city", "魔都", "上海", 4, 6, confidence=0.7),
    )
    ranking = [Ranked("book", 0.8), Ranked(None, 0.15), Ranked("ask", 0.05)]
    answer = as_rasa(Turn("从杭州到魔都", (Intent("book", 0.8),), slots, ranking=ranking))
    assert answer["intent"] == answer["intent_ranking"][0] == {"name": "book", "confidence": 0.8}
    assert [i["name"] for i in answer["intent_ranking"]] == ["book", "nlu_fallback", "ask"]
    assert [(e["value"], e["confidence_entity"], e.get("role")) for e in answer["entities"]] == [
        ("杭州", 0.9, "departure"),
        ("上海", 0.7, None),
    ]
    assert "role" not in answer["entities"][1] and "response_selector" not in answer


@pytest.mark.parametrize(
    ("names", "joined"), [("a b", "a+b"), ("a a", "a"), ("faq/price b a b", "faq+b+a")]
)
def test_several_requests_are_one_intent_with_no_repeats(names, joined):
    turn = Turn("甲乙", tuple(Intent(name, 0.5) for name in names.split()))
    assert as_rasa(turn)["intent"] == {"name": joined, "confidence": 0.5}


@pytest.mark.parametrize(
    ("labelled", "joined"),
    [
        ([["light_on", "play_music", "greet"], ["light_on", "play_music"]], "light_on+play_music"),
        ([["light_on", "play_music"], ["play_music", "light_on"]], "play_music+light_on"),
        ([["light_on", "greet"]], "play_music+light_on"),
    ],
)
def test_several_intents_have_the_trained_labels_order_and_lead_a_sorted_ranking(labelled, joined):
    ranking = [Ranked("play_music", 0.55), Ranked("greet", 0.44), Ranked(None, 0.01)]
    turn = Turn("放歌开灯", (Intent("play_music", 0.55), Intent("light_on", 0.4)), ranking=ranking)
    answer = as_rasa(turn, labelled=labelled)
    assert answer["intent"]["name"] == joined
    ranked = [(intent["name"], intent["confidence"]) for intent in answer["intent_ranking"]]
    assert ranked == [(joined, 0.4), ("greet", 0.4), ("nlu_fallback", 0.01)]


def test_an_unsure_intent_is_the_fallback_and_stays_in_the_ranking():
    ranking = [Ranked("faq/price", 0.4), Ranked(None, 0.35), Ranked("book", 0.25)]
    turn = Turn("那个多少", (Intent("faq/price", 0.4),), ranking=ranking)
    answer = as_rasa(turn, 0.5)
    assert answer["intent"] == {"name": "nlu_fallback", "confidence": 0.5}
    assert [i["name"] for i in answer["intent_ranking"]] == ["nlu_fallback", "faq", "book"]
    assert "response_selector" not in answer
    assert as_rasa(turn, 0.4)["intent"]["name"] == "faq"


def test_a_retrieval_intents_full_name_is_where_rasa_looks_for_it():
    ranking = [Ranked("chitchat/who", 0.375), Ranked("greet", 0.25), Ranked("chitchat/age", 0.125)]
    answer = as_rasa(Turn("你是谁", (Intent("chitchat/who", 0.375),), ranking=ranking))
    assert answer["intent"] == {
        "name": "chitchat",
        "confidence": 0.5,
        "full_retrieval_intent_name": "chitchat/who",
    }
    assert [intent["name"] for intent in answer["intent_ranking"]] == ["chitchat", "greet"]
    assert answer["response_selector"]["all_retrieval_intents"] == ["chitchat"]
    assert answer["response_selector"]["chitchat"]["response"] == {
        "intent_response_key": "chitchat/who",
        "utter_action": "utter_chitchat/who",
        "confidence": 0.75,
        "responses": [],
    }


@pytest.mark.parametrize(
    ("text", "name", "confidence", "entities"),
    [
        ("/restart", "restart", 1, []),
        (" /确认订单\n", "确认订单", 1, []),
        ('/inform{"city": "杭州", "days": 3}', "inform", 1, [("city", "杭州"), ("days", 3)]),
        (
            '/inform@0.7 {"city": ["杭州", "义乌"]}',
            "inform",
            0.7,
            [("city", "杭州"), ("city", "义乌")],
        ),
        ("/inform@7", "inform", 1, []),
        ("/inform{city: 杭州}", "inform", 1, []),
        ('/inform{"city"', "inform", 1, []),
        ("/chitchat/who", "chitchat", 1, []),
        (f'/note{{"text": "{"字" * 600}"}}', "note", 1, [("text", "字" * 600)]),
    ],
    ids=range(9),
)
def test_a_buttons_payload_is_not_classified(text, name, confidence, entities):
    answer = json.loads(parse_as_rasa(None, text, 0.9))
    assert (answer["intent"]["name"], answer["intent"]["confidence"]) == (name, confidence)
    assert [(e["entity"], e["value"]) for e in answer["entities"]] == entities


@pytest.mark.parametrize("text", ["/", "/ 导航去机场", "//", "导航去/机场"])
def test_other_text_with_a_slash_is_parsed(nlu, text):
    assert json.loads(parse_as_rasa(nlu, text, 0))["intent"]["name"] == nlu.parse(text).intent


@pytest.mark.slow
def test_the_route_has_rasas_fields(server, nlu):
    body = {"text": SONG, "token": None, "message_id": "b2831e73", "lang": "zh"}
    answer, turn = server.http.post("/model/parse", json=body).json(), nlu.parse(SONG)
    assert answer["intent"] == {"name": turn.intent, "confidence": pytest.approx(turn.confidence)}
    ranked = [intent["name"] for intent in answer["intent_ranking"]]
    assert ranked == [turn.intent, *[name for name, _ in turn.ranking[1:10]]]
    assert [(e["entity"], SONG[e["start"] : e["end"]], e["value"]) for e in answer["entities"]] == [
        (slot.name, slot.text, slot.value) for slot in turn.slots
    ]
    empty = server.http.post("/model/parse", json={"text": ""}).json()
    assert (empty["intent"]["name"], empty["entities"]) == (nlu.out_of_scope, [])
    assert server.http.post("/model/parse", json={"text": "字" * 513}).status_code == 422


@pytest.mark.slow
def test_rasas_own_client_sends_its_token_in_the_body(start):
    http = start("--token", "20270102").http

    def post(token, text=SONG, path="/model/parse"):
        """As Rasa 3's `nlu:` endpoint does: `json.dumps`, and no token in a header or the URL."""
        body = json.dumps({"token": token, "text": text, "message_id": "default"})
        return http.post(path, content=body, headers={"Content-Type": "application/json"})

    assert post("20270102").json()["intent"]["name"] == "music.play"
    assert post(20270102, '/inform{"city": "杭州"}').json()["entities"][0]["value"] == "杭州"
    assert {post(token).status_code for token in (None, "", "芝麻", ["20270102"])} == {401}
    assert post("20270102", path="/v1/parse").status_code == 401
    assert http.post("/model/parse", content=b"{").status_code == 401
