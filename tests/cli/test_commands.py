import json
from pathlib import Path

import pytest

import silstm
from silstm.cli import COMMANDS


def metrics():
    return json.loads(Path("report/metrics.json").read_bytes())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(run, name):
    result = run(name, "--help")
    assert result.exit_code == 0
    assert "Options:" in result.stdout


def test_chat_remembers_until_it_is_reset(run):
    typed = ["导航去机场", "长" * 513, "取消", "导航去机场", "/reset", "取消", "/quit", "下一首"]
    result = run("chat", input="\n".join(typed))
    first, cancel, _, fresh = [line.split() for line in result.stdout.splitlines()]
    assert (first[0], first[2]) == ("navigation.navigation", "destination=机场")
    assert cancel[0] == "navigation.cancel_navigation"
    assert fresh != cancel
    assert "512" in result.stderr


def test_evaluate_prints_and_writes_the_scores(run, labelled):
    result = run("evaluate", "--data", str(labelled), "--data", str(labelled), "--report", "report")
    assert "joint accuracy" in result.stdout.lower()
    assert metrics()["joint_accuracy"] == 1
    assert Path("report/report.html").is_file()


def test_evaluating_another_domain_without_its_model_says_so(run, labelled, examples):
    assert "--model" in run("evaluate", "--data", str(examples / "cabin_test.csv")).stderr
    assert "--model" not in run("evaluate", "--data", str(labelled)).stderr


def test_score_counts_broken_markup_as_no_slots(run, labelled):
    broken = labelled.read_text("utf-8").replace("</destination>", "")
    Path("predicted.txt").write_text(broken, "utf-8")
    run("score", "--gold", str(labelled), "--predicted", "predicted.txt", "--report", "report")
    assert metrics()["intent_accuracy"] == 1
    assert metrics()["joint_accuracy"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("name", "joint", "macro"), [("a.txt", 0.842804, 0.850359), ("b.txt", 0.775140, 0.824624)]
)
@pytest.mark.slow
def test_score_gives_the_organisers_figures(run, corpora, name, joint, macro):
    gold = corpora / "nlpcc2018/corpus.test.txt"
    predicted = corpora / "nlpcc2018/third-party-predictions" / name
    run("score", "--gold", str(gold), "--predicted", str(predicted), "--report", "report")
    assert metrics()["joint_accuracy"] == pytest.approx(joint, abs=1e-6)
    assert metrics()["macro_f1"] == pytest.approx(macro, abs=1e-6)


def test_train_passes_on_its_repeated_options(run, monkeypatch):
    calls = []
    # Not setattr, which would look the function up and so import torch.
    monkeypatch.setitem(vars(silstm), "train", lambda *args, **named: calls.append((args, named)))
    line = "train --data a --data b --out m --seed 3 --teacher t --set x.y=1 --set z=2"
    assert run(*line.split()).exit_code == 0
    [(arguments, options)] = calls
    assert arguments == ([Path("a"), Path("b")], Path("m"))
    assert (options["seed"], options["teacher"]) == (3, [Path("t")])
    assert (options["overrides"], options["unlabelled"]) == (["x.y=1", "z=2"], [])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate --data a --folds 3 --model m", "--folds trains models of its own"),
        ("evaluate --data a --config dgm", "add --folds"),
        ("score --gold absent --predicted absent", "absent: No such file"),
        ("relevance 下一首 --model absent", "absent"),
        ("fetch absent", "choose from nlpcc2018"),
    ],
)
def test_a_mistake_gets_one_line_and_status_two(run, line, message):
    result = run(*line.split())
    assert result.exit_code == 2
    [said] = result.stderr.splitlines()
    assert message in said
