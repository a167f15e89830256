import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from silstm.evaluation import compare
from silstm.types import Corpus, Example, Intent, Turn

RIGHT, WRONG_SLOT = ("a <s>雪</s>", "a <s>雪</s>"), ("a <s>雪</s>", "a 雪")


def test_the_widest_threshold_that_reaches_each_accuracy_is_named(score):
    rows = [(*RIGHT, 0.99)] * 5 + [(*WRONG_SLOT, 0.9)] + [(*RIGHT, 0.8123)] * 4
    metrics = score(*rows, *[(*WRONG_SLOT, 0.8119)] * 10).metrics
    assert (metrics["answered_at_90"], metrics["threshold_at_90"]) == (0.5, 0.812)
    assert (metrics["answered_at_95"], metrics["threshold_at_95"]) == (0.25, 0.99)
    assert (metrics["sure_turns"], metrics["accuracy_when_sure"]) == (6, 5 / 6)
    assert [point["answered"] for point in metrics["coverage"]] == [0.25, 0.3, 0.5, 1]


def test_turns_of_equal_confidence_are_answered_together_or_not_at_all(score):
    metrics = score(*[(*RIGHT, 1.0)] * 8, *[(*WRONG_SLOT, 1.0)] * 2).metrics
    assert (metrics["answered_at_90"], metrics["threshold_at_90"]) == (0, None)


def test_parse_confidence_is_judged_by_joint_accuracy(score):
    metrics = score((*RIGHT, 1.0), (*WRONG_SLOT, 1.0)).metrics
    assert (metrics["expected_calibration_error"], metrics["parse_calibration_error"]) == (0, 0.5)


def test_an_unparsed_turn_is_never_answered():
    gold = Corpus([Example("嗯", ("a",))] * 2)
    turns = [Turn("嗯", (Intent("a", 1),)), Turn("嗯", (Intent("a", 0),), error="too long")]
    assert compare(gold, turns, out_of_scope=None).metrics["answered_at_99"] == 0.5


def test_a_prediction_file_gets_no_figures_of_confidence(score):
    keys = " ".join(score(RIGHT, from_file=True).metrics)
    assert not any(word in keys for word in ("answered", "threshold", "calibration", "sure"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.floats(0, 1) | st.just(0.5), st.integers(0, 9)), min_size=1))
def test_a_named_threshold_answers_the_named_share(score, turns):
    metrics = score(*[(*(RIGHT if right else WRONG_SLOT), c) for c, right in turns]).metrics
    for point in metrics["coverage"]:
        answered = [bool(right) for c, right in turns if c >= point["threshold"]]
        assert point["answered"] == len(answered) / len(turns)
        assert point["accuracy"] == pytest.approx(sum(answered) / len(answered))
