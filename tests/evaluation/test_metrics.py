import random

import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support


def test_intent_scores_agree_with_scikit_learn(score):
    draw = random.Random(0).choices
    gold, predicted = draw(["OTHERS", "a", "b", "c"], k=200), draw(["OTHERS", "a", "b"], k=200)
    metrics = score(*[(f"{g} 嗯", f"{p} 嗯") for g, p in zip(gold, predicted, strict=True)]).metrics

    assert metrics["intent_confusion"]["matrix"] == confusion_matrix(gold, predicted).tolist()
    expected = precision_recall_fscore_support(gold, predicted, zero_division=0)
    for key, column in zip(("precision", "recall", "f1", "support"), expected, strict=True):
        assert [row[key] for row in metrics["intents"].values()] == pytest.approx(column)
    precision, recall = expected[0][1:].mean(), expected[1][1:].mean()
    assert metrics["macro_f1"] == pytest.approx(2 * precision * recall / (precision + recall))


def test_of_several_intents_the_missed_are_confused_with_the_spurious(score):
    metrics = score(("a#b 嗯", "a#c 嗯"), ("a#b 嗯", "a 嗯"), out_of_scope=None).metrics
    assert metrics["intent_confusion"] == {
        "labels": ["(none)", "a", "b", "c"],
        "matrix": [[0, 0, 0, 0], [0, 2, 0, 0], [1, 0, 0, 1], [0, 0, 0, 0]],
    }


def test_slot_f1_is_micro_averaged_over_exact_spans(score):
    metrics = score(
        (
            "play <singer>林</singer>的<song>晚风</song>",
            "play <singer>林</singer>的晚<song>风</song>",
        ),
        ("play <song>雪||学</song>", "play <song>雪</song>"),
        ("play <song>海</song>", "play 海"),
    ).metrics
    assert (metrics["slot_precision"], metrics["slot_recall"]) == (2 / 3, 2 / 4)
    assert metrics["slot_f1"] == 4 / 7
    assert {name: row["f1"] for name, row in metrics["slots"].items()} == {"singer": 1, "song": 0.4}


def test_every_outcome_of_correction_is_counted(score):
    misheard, clean = "play <song>晚凤||晚风</song>", "play <song>晚凤</song>"
    other, bare = "play <song>晚凤||晚枫</song>", "play 晚凤"
    rows = [(misheard, line) for line in (misheard, other, clean, bare)]
    rows += [(clean, line) for line in (clean, other, other, bare)]
    correction = score(*rows).metrics["correction"]
    assert correction["confusion"] == {
        "corrected": 1, "miscorrected": 1, "missed": 1, "spoiled": 2, "kept": 1, "untagged": 1,
    }  # fmt: skip
    assert (correction["precision"], correction["recall"]) == (1 / 4, 1 / 3)


def test_calibration_error_weighs_each_bin_by_its_turns(score):
    right, wrong = ("a 嗯", "a 嗯"), ("a 嗯", "b 嗯")
    metrics = score((*right, 1.0), (*right, 1.0), (*wrong, 1.0), (*right, 0.45)).metrics
    assert metrics["expected_calibration_error"] == pytest.approx(3 / 4 * 1 / 3 + 1 / 4 * 0.55)
    assert "expected_calibration_error" not in score(right, from_file=True).metrics


def test_requests_are_counted_with_their_repeats(score):
    several = [
        ("a#a 嗯", "a#b 嗯"),
        ("a#a 嗯", "a 嗯"),
        ("a#b 嗯", "a#b#b 嗯"),
        ("a#a 嗯", "a#a 嗯"),
    ]
    single = [("a 嗯", "a#a 嗯"), ("a 嗯", "b 嗯"), ("b 嗯", "b 嗯"), ("OTHERS 嗯", "a#b 嗯")]
    metrics = score(*several, *single).metrics
    assert (metrics["multi_request_turns"], metrics["request_count_accuracy"]) == (4, 2 / 4)
    assert metrics["single_requests_whole"] == 2 / 3
    assert (metrics["intents"]["a"]["support"], metrics["intents"]["a"]["recall"]) == (9, 6 / 9)
    assert "request_count_accuracy" not in score(*single).metrics
    assert "single_requests_whole" not in score(*several).metrics


def test_a_rules_fixed_slot_is_no_correction(score):
    line = "open <state>||on</state>开窗"
    assert not any(score((line, line)).metrics["correction"]["confusion"].values())
