import json
import shutil

import pytest

LOG = "a\t小迪小迪老规矩\nb\t打开副驾车窗\na\t取消\n"


@pytest.fixture
def given(car_rules, tmp_path):
    shutil.copy(car_rules, tmp_path / "rules.yaml")
    (tmp_path / "log.txt").write_text(LOG, "utf-8")
    return "--rules", "rules.yaml", "--wake-word", "小迪小迪"


@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_parse_applies_rules_and_its_output_scores_as_gold(run, given, tmp_path, workers):
    result = run("parse", "log.txt", *given, "--workers", workers, "--output", "out.txt")
    assert "Rules answered 2 of 3 turns" in result.stderr
    output = (tmp_path / "out.txt").read_text("utf-8")
    assert "\twindow.open\t<state>||open</state>打开<position>副驾</position>车窗\n" in output
    assert "取消\tnavigation.cancel_navigation" in output
    evaluate = "evaluate", "--data", "out.txt", "--fail-under", "joint_accuracy=1"
    assert (run(*evaluate, *given).exit_code, run(*evaluate).exit_code) == (0, 1)


def test_chat_and_the_table_say_that_a_rule_answered(run, given):
    chat = run("chat", *given, input="小迪小迪打开副驾车窗\n")
    assert chat.stdout == "window.open  rule  position=副驾  state=open\n"
    assert run("parse", "log.txt", *given, "--format", "table").stdout.count(" rule ") == 2


def test_a_rule_file_is_never_overwritten(run, given):
    result = run("parse", "log.txt", *given, "--output", "rules.yaml", "--format", "jsonl")
    assert result.exit_code == 2 and "input file" in result.stderr


@pytest.mark.parametrize("command", [("parse", "log.txt"), ("chat",), ("explain", "取消")])
def test_a_broken_rule_file_is_named_with_its_line(run, given, tmp_path, command):
    (tmp_path / "bad.yaml").write_text('intents:\n  a:\n    data:\n      - sentences: ["(开"]\n')
    result = run(*command, *given, "--rules", "bad.yaml")
    assert result.exit_code == 2 and "bad.yaml, line 4" in result.stderr


def test_explain_shows_the_memory_the_rule_and_the_nearest_examples(run, given, labelled):
    shown = run("explain", "取消", "--after", "老规矩", "--data", str(labelled), *given).stdout
    assert "after navigation.navigation" in shown and "labelled.txt, line 2" in shown
    shown = run("explain", "打开车窗\x1b", *given).stdout
    assert "the rule at rules.yaml, line 5" in shown and "\x1b" not in shown
    fields = json.loads(run("explain", "导航去机场", "--format", "json").stdout)
    assert fields["requests"][0]["ranking"][0]["name"] == "navigation.navigation"


def test_compare_and_suggest_apply_rules_and_wake_words(run, given, tmp_path):
    run("parse", "log.txt", *given, "--output", "gold.txt")
    models = "--model", "builtin", "--model", "builtin"
    assert run("compare", "--data", "gold.txt", *models, *given).stdout.count("100.00") >= 2
    assert "100.00" not in run("compare", "--data", "gold.txt", *models).stdout
    (tmp_path / "log.txt").write_text("a\t小迪小迪老规矩\nb\t桌蓝七呀跑\n", "utf-8")
    run("suggest", "log.txt", *given, "--output", "sheet.csv")
    sheet = (tmp_path / "sheet.csv").read_text("utf-8")
    assert "桌蓝七呀跑" in sheet and "老规矩" not in sheet
