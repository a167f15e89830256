from dataclasses import replace
from datetime import datetime

import pytest

from silstm.errors import UsageError
from silstm.evaluation import compare, evaluate
from silstm.evaluation.calls import meaning
from silstm.types import Corpus, Example, Intent, Slot, Span, Turn

WINDOW = ("open", {"target": "车窗", "position": "主驾"})
ROOF = ("open", {"target": "天窗"})
CLOSE = ("close", {"target": "车窗"})


def labelled(*calls, **fields):
    names, arguments = tuple(name for name, _ in calls), tuple(given for _, given in calls)
    return Example("打开", names, arguments=arguments, **fields)


def parsed(*calls, confidence=0.95, **fields):
    intents = tuple(Intent(name, 1, arguments=given, **fields) for name, given in calls)
    return Turn("打开", intents or (Intent(None, 1, in_scope=False),), parse_confidence=confidence)


def scored(*pairs, **options):
    gold, predicted = zip(*pairs, strict=True)
    return compare(Corpus(list(gold)), predicted, out_of_scope=None, **options)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (24, 24.0, True),
        ("0.5", "0.50", True),
        ("24", 24, True),
        ("010086", "10086", False),
        (True, 1, False),
        ("2027-03-02T07:00", "2027-03-02T07:00:00", True),
        ("2027-03-02", "2027-03-02T00:00:00", False),
        ("07:00", "07:00:00", True),
        ("25:00", "25:00", True),
        (["周一", "周三"], ["周三", "周一"], True),
        (["周一", "周一"], ["周一"], False),
        ({"to": {"hour": 7}}, {"to": {"hour": 7.0}}, True),
    ],
)
def test_values_compare_by_what_they_mean(one, other, same):
    assert (meaning(one) == meaning(other)) is same


@pytest.mark.parametrize(
    ("gold", "predicted", "mistake"),
    [
        ([WINDOW, ROOF], [ROOF, WINDOW], None),
        ([ROOF], [("open", {"target": "天窗", "position": None})], None),
        ([], [], None),
        ([], [ROOF], "intent"),
        ([ROOF], [ROOF, ROOF], "intent"),
        ([WINDOW], [("open", {"target": "车窗"})], "argument"),
        ([ROOF], [("open", {"target": "天窗", "position": "主驾"})], "argument"),
        ([ROOF, CLOSE], [("open", CLOSE[1]), ("close", ROOF[1])], "owner"),
    ],
)
def test_a_turn_is_right_when_every_name_and_argument_is(gold, predicted, mistake):
    for prediction in (parsed(*predicted), labelled(*predicted)):
        [verdict] = scored((labelled(*gold), prediction)).verdicts
        assert verdict.mistake == mistake


def test_a_request_that_lacks_what_was_never_said_is_right():
    [verdict] = scored((labelled(ROOF), parsed(ROOF, missing=("position",)))).verdicts
    assert verdict.right


def test_the_slots_of_a_prediction_file_with_no_arguments_stand_in_for_them():
    prediction = Example("打开", ("open",), (Span("target", 0, 2, "天窗"),))
    assert scored((labelled(ROOF), prediction)).metrics["call_accuracy"] == 1


def test_calls_have_argument_scores_and_no_slot_scores():
    metrics = scored(
        (labelled(WINDOW), parsed(("open", {"target": "车窗"}))), (labelled(ROOF), parsed(ROOF))
    ).metrics
    assert metrics["call_accuracy"] == metrics["accuracy_when_sure"] == 0.5
    assert (metrics["argument_precision"], metrics["argument_recall"]) == (1, 2 / 3)
    assert {name: row["recall"] for name, row in metrics["arguments"].items()} == {
        "position": 0,
        "target": 1,
    }
    assert not {"slot_f1", "slots", "correction"} & set(metrics)


def test_a_row_of_names_only_counts_in_no_slot_or_argument_score():
    slot = Slot("target", "打开", "天窗", 0, 2)
    tagged = replace(parsed(ROOF, slots=(slot,)), slots=(slot,))
    metrics = scored(
        (labelled(WINDOW, names_only=True), tagged),
        (Example("打开", ("open",), names_only=True), tagged),
        (Example("打开", ("open",), (Span("target", 0, 2, "天窗"),)), tagged),
        (labelled(ROOF), tagged),
    ).metrics
    assert metrics["joint_accuracy"] == metrics["slot_f1"] == metrics["argument_f1"] == 1
    assert metrics["call_turns"] == 2


def test_only_the_named_arguments_are_scored():
    pair = labelled(WINDOW), parsed(("open", {"position": "主驾", "mode": "全开"}))
    assert scored(pair, arguments=["position"]).metrics["call_accuracy"] == 1
    with pytest.raises(UsageError, match="'pos'; its calls have position, target"):
        scored(pair, arguments=["pos"])


def test_conversations_are_scored_whole_by_kind_and_by_their_follow_ups():
    metrics = scored(
        (labelled(WINDOW, session="a", kind="plain"), parsed(WINDOW)),
        (labelled(CLOSE, session="a", kind="pronoun"), parsed(CLOSE)),
        (labelled(ROOF, session="b", kind="plain"), parsed(ROOF)),
        (labelled(WINDOW, session="b", kind="repair"), parsed(ROOF, confidence=0.5)),
        (labelled(ROOF, session="alone"), parsed(ROOF)),
    ).metrics
    assert (metrics["conversations"], metrics["conversation_accuracy"]) == (2, 0.5)
    assert (metrics["follow_ups"], metrics["follow_up_accuracy"]) == (2, 0.5)
    assert (metrics["sure_follow_ups"], metrics["follow_up_accuracy_when_sure"]) == (1, 1)
    assert metrics["kinds"]["plain"] == {"turns": 2, "accuracy": 1}


def test_a_turn_that_is_only_context_is_not_scored():
    pairs = (labelled(WINDOW, context_only=True), parsed(ROOF)), (labelled(ROOF), parsed(ROOF))
    assert [verdict.right for verdict in scored(*pairs).verdicts] == [True]


def test_now_sets_the_clock_of_the_parses():
    class Clock:
        out_of_scope = None

        def parse_stream(self, pairs, *, errors, now):
            return (parsed(("wake", {"time": now.isoformat()})) for _ in pairs)

    gold = Corpus([labelled(("wake", {"time": "2027-03-01T10:00"}))])
    assert evaluate(Clock(), gold, now=datetime(2027, 3, 1, 10)).metrics["call_accuracy"] == 1
