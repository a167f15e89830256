"""The commands that gate a release: compare, and evaluate --fail-under."""

import json
from pathlib import Path

import pytest

import silstm
from silstm.evaluation.floors import SCORES

MODELS = ("--model", "builtin", "--model", "new")


@pytest.fixture
def two_models(nlu, monkeypatch):
    """The model called new spells the airport's name in full."""
    new = silstm.load(thesauri={"destination": [silstm.Entry("萧山机场", ("机场",))]})
    monkeypatch.setitem(vars(silstm), "load", lambda model=None, **_: new if model else nlu)


def test_compare_says_what_broke_and_writes_a_report(run, labelled, two_models):
    result = run("compare", "--data", str(labelled), *MODELS, "--report", "report")
    assert result.exit_code == 0
    for text in ("Broken:", "机场||萧山机场", "-33.33", "could be noise"):
        assert text in result.stdout
    assert json.loads(Path("report/comparison.json").read_bytes())["broken"] == 1
    assert "萧山机场" in Path("report/comparison.html").read_text("utf-8")


@pytest.mark.parametrize("path", ["log.txt", "-"])
def test_compare_lists_a_logs_differences_as_columns(run, two_models, path):
    log = "7\t导航去机场\n7\t取消\n"
    Path("log.txt").write_text(log, "utf-8")
    result = run("compare", "--data", path, *MODELS, input=log)
    intent, marked = "navigation.navigation", "导航去<destination>{}</destination>".format
    cells = ["7", "导航去机场", intent, marked("机场"), intent, marked("机场||萧山机场")]
    assert result.stdout == "\t".join(cells) + "\n"
    assert "differ on 1 of 2 turns" in result.stderr


@pytest.mark.parametrize(("floor", "status"), [("0.66", 0), ("0.67", 1)])
def test_a_score_under_its_floor_fails_after_the_report(run, labelled, two_models, floor, status):
    floors = ["--fail-under", f"joint_accuracy={floor}", "--fail-under", "intent_accuracy=1"]
    result = run("evaluate", "--data", str(labelled), "--model", "new", "--report", "r", *floors)
    assert result.exit_code == status
    assert ("joint_accuracy is 0.666667, under 0.67" in result.stderr) == bool(status)
    assert Path("r/metrics.json").is_file()


def test_a_floor_that_the_data_cannot_measure_fails(run, labelled):
    floors = [f"--fail-under={name}=0" for name in SCORES]
    result = run("evaluate", "--data", str(labelled), *floors)
    *of_calls, said = result.stderr.splitlines()
    assert "call_accuracy cannot be measured" in of_calls[0]
    assert (result.exit_code, "request_count_accuracy cannot be measured" in said) == (1, True)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("compare --model a", "give two models"),
        ("compare --model a --model b --model c", "give two models"),
        ("evaluate --fail-under accuracy=0.9", "one of joint_accuracy"),
        ("evaluate --fail-under 0.9", "NAME=VALUE"),
        ("evaluate --fail-under parse_calibration_error=0.1", "not a score that can have a floor"),
        *[
            (f"evaluate --folds 2 --fail-under slot_f1{value}", "a fraction from 0 to 1")
            for value in ("=90", "=90%", "=nan", "=-0.1", "=", "")
        ],
    ],
)
def test_bad_options_are_refused_before_the_data_is_read(run, line, message):
    result = run(*line.split(), "--data", "absent")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_evaluate_passes_over_wake_words(run):
    Path("gold.csv").write_text("text,intent\n下一首,OTHERS\n", "utf-8")
    line = ["evaluate", "--data", "gold.csv", "--fail-under", "joint_accuracy=1"]
    assert (run(*line).exit_code, run(*line, "--wake-word", "下一首").exit_code) == (1, 0)


def test_compare_takes_one_model_with_rules_on_one_side(run, car_rules):
    Path("gold.csv").write_text("text,intent\n老规矩,navigation.navigation\n", "utf-8")
    result = run("compare", "--data", "gold.csv", "--new-rules", str(car_rules))
    assert "Turns fixed: 1. Turns broken: 0." in result.stdout


def test_evaluate_and_score_agree_on_calls(run):
    def row(**arguments):
        calls = [{"name": "navigation.navigation", "arguments": arguments}]
        return json.dumps({"text": "导航去机场", "calls": calls}) + "\n"

    Path("gold.jsonl").write_text(row(destination="机场") + row(destination="机场", via="西湖"))
    run("parse", "gold.jsonl", "--output", "parsed.jsonl")
    evaluate = "evaluate", "--data", "gold.jsonl", "--now", "2027-03-01T10:00"
    score = "score", "--gold", "gold.jsonl", "--predicted", "parsed.jsonl"
    for command in (evaluate, score):
        for only, accuracy in (((), 0.5), (("--arguments", "destination"), 1)):
            run(*command, *only, "--report", "r")
            assert json.loads(Path("r/metrics.json").read_bytes())["call_accuracy"] == accuracy
