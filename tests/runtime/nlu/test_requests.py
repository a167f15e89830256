import numpy as np

from silstm.runtime.nlu.segmenter import assign_to_intents, joined, without_repeats
from silstm.text.tokens import split_characters
from silstm.types import Intent, Ranked, Slot, Turn

TOKENS = split_characters("打开空调，打开天窗")


def request(name, start, source="model"):
    slots = (Slot("device", "灯", "灯", start + 1, start + 2),) if name else ()
    intent = Intent(name, 0.9, start, start + 2, slots, in_scope=name is not None)
    return Turn("开灯" * 3, (intent,), slots, parse_confidence=0.5, source=source)


def test_joining_keeps_repeats_and_leaves_out_what_is_out_of_scope():
    turn = joined([request(None, 0), request("on", 2, "rule"), request("on", 4)])
    assert [(intent.name, intent.start) for intent in turn.intents] == [("on", 2), ("on", 4)]
    assert [slot.start for slot in turn.slots] == [3, 5]
    assert (turn.parse_confidence, turn.source) == (0.125, "model")
    assert joined([request(None, 0), request("on", 2, "rule")]).source == "rule"
    refusal = Intent(None, 0.9, 0, 4, in_scope=False)
    assert joined([request(None, 0), request(None, 2)]).intents == (refusal,)


def test_a_request_that_is_said_again_counts_once():
    parts = [request("on", 0), request("on", 2), request("off", 4)]
    assert without_repeats(parts) == [parts[0], parts[2]]


def test_each_of_dgms_intents_gets_its_own_slots_and_stretch():
    slots = (
        Slot("device", "空调", "空调", 2, 4, "cool"),
        Slot("device", "天窗", "天窗", 7, 9, "open"),
    )
    turn = Turn("打开空调，打开天窗", (Intent("cool", 0.9), Intent("open", 0.9)), slots)
    assign_to_intents(turn, TOKENS, np.eye(8)[[1, 4]])
    found = [(intent.start, intent.end, intent.slots) for intent in turn.intents]
    assert found == [(0, 4, slots[:1]), (4, 9, slots[1:])]


def test_a_refusal_in_parts_ranks_as_the_part_that_gives_its_confidence():
    parts = [
        Turn("他昨天", (Intent(None, score, in_scope=False),), ranking=[Ranked(None, score)])
        for score in (0.9, 0.6)
    ]
    turn = joined(parts)
    assert turn.ranking[0] == (turn.intent, turn.confidence) == (None, 0.6)
