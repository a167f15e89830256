"""What holds for every turn, however many requests, marks and options it has."""

import copy
import dataclasses
import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import silstm

REQUESTS = [
    "导航去西湖",
    "導航到人民廣場",
    "播放《晚风》",
    "给曾小满打电话",
    "拨打幺零零八六",
    "下一首",
    "取消",
    "停",
    "打开副驾车窗",
    "老规矩",
    "导航去月球",
    "他昨天那个事",
    "好的",
    "第二个",
]
JOINTS = ["", "，", "。", " ", "然后", "再", "小迪小迪", "<|zh|>", "<unk>", "…", "🚗", "\ud800"]
INTENTS = ["music.play", "navigation.navigation", "window.open"]

pieces = st.tuples(st.sampled_from(JOINTS), st.sampled_from(REQUESTS)).map("".join)
texts = st.lists(pieces, max_size=4).map("".join)
hints = st.fixed_dictionaries(
    {},
    optional={
        "expect": st.sampled_from(["destination", "contact_name", "position"]),
        "intents": st.lists(st.sampled_from(INTENTS)),
        "confirm": st.just(True),
        "choices": st.just(["林小舟", "林小周"]),
        "alternatives": st.lists(texts, max_size=2),
    },
)


@pytest.fixture(scope="module")
def ruled(car_rules):
    lists = {"contact_name": ["曾小满"], "song": ["晚风"]}
    return silstm.load(thesauri=lists, rules=car_rules, wake_words=["小迪小迪"])


def outline(turn):
    return turn.text, turn.source, [(i.name, i.start, i.end, i.slots) for i in turn.intents]


@given(text=texts, hints=hints, method=st.sampled_from(["parse", "peek"]))
@example(text="五月天", hints={"expect": "destination"}, method="parse")
@example(text=("下一首，给曾小满打电话再导航去西湖" * 40)[:512], hints={}, method="parse")
def test_a_turn_agrees_with_itself(ruled, text, hints, method):
    turn = getattr(ruled.session(), method)(text, **hints)
    assert (turn.text, turn.partial) == (text, method == "peek")
    assert turn.slots == tuple(slot for intent in turn.intents for slot in intent.slots)
    edges = [0, *(edge for i in turn.intents for edge in (i.start, i.end)), len(text)]
    assert edges == sorted(edges)
    for intent in turn.intents:
        assert intent.in_scope == (intent.name != ruled.out_of_scope)
        assert intent.in_scope or len(turn.intents) == 1
        for slot in intent.slots:
            assert intent.start <= slot.start <= slot.end <= intent.end
            assert (slot.text, slot.intent) == (text[slot.start : slot.end], intent.name)
    least = min(piece.confidence for piece in (*turn.intents, *turn.slots))
    assert 0 <= turn.parse_confidence <= least <= 1
    assert turn.ranking[0] == (turn.intent, turn.confidence)
    if "expect" not in hints:  # a plain command may break out of a question
        allowed = hints.get("intents", ruled.intents)
        assert all(intent.name in allowed for intent in turn.intents if intent.in_scope)


@given(pairs=st.lists(st.tuples(st.sampled_from([None, "a", "b", 0]), texts), max_size=8))
def test_a_batch_of_interleaved_sessions_equals_their_turns_one_by_one(ruled, pairs):
    sessions = {name: ruled.session() for name in ("a", "b", 0)}
    expected = [sessions.get(name, ruled).parse(text) for name, text in pairs]
    assert list(map(outline, ruled.parse_stream(pairs))) == list(map(outline, expected))


@given(text=texts)
def test_a_turn_is_plain_data(ruled, text):
    turn = ruled.parse(text)
    assert pickle.loads(pickle.dumps(turn)) == copy.deepcopy(turn) == turn
    assert json.loads(json.dumps(turn.to_dict(), allow_nan=False)) == turn.to_dict()
    assert json.loads(json.dumps(dataclasses.asdict(turn)))["ranking"][0][0] == turn.intent


def test_sixteen_threads_cut_turns_as_one_does(ruled):
    turns = [f"{first}，再{second}" for first in REQUESTS[:8] for second in REQUESTS[6:]]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(ruled.parse, turns)) == list(map(ruled.parse, turns))


def test_a_turn_of_ruled_clauses_has_a_request_for_each(ruled):
    turn = ruled.parse("打开副驾车窗，导航去月球，再透透气，老规矩。")
    names = [intent.name for intent in turn.intents]
    assert (names, turn.source) == (["window.open", "window.open", "navigation.navigation"], "rule")
