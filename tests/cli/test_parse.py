import json
import os
from importlib.metadata import version
from pathlib import Path

import pytest

import silstm
from silstm.cli import parse as command


def rows(output):
    return [line.split("\t") for line in output.splitlines() if line]


def test_plain_turns_come_out_as_a_numbered_session_file(run, labelled):
    Path("turns.txt").write_text("导航去机场\n取消\n\n打电话给10086\n", "gbk")
    result = run("parse", "--session-file", "turns.txt")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout == labelled.read_text("utf-8").replace("a\t", "1\t").replace("b\t", "2\t")


def test_standard_input_gives_json_lines(run):
    result = run("parse", "-", "--format", "jsonl", input="s1\t下一首\n")
    turn = json.loads(result.stdout)
    assert (turn["session_id"], turn["text"], turn["intent"]) == ("s1", "下一首", "music.next")


def test_the_table_has_a_header_and_the_slots(run, labelled):
    header, first, *_ = run("parse", str(labelled), "--format", "table").stdout.splitlines()
    assert header.split() == ["session", "text", "intent", "conf.", "slots"]
    assert first.endswith("destination=机场")


def test_a_labelled_file_is_scored_apart_from_its_results(run, labelled):
    result = run("parse", str(labelled), "--output", "new/out.txt", "--report", "report")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "joint accuracy" in result.stderr.lower()
    assert Path("new/out.txt").read_text("utf-8") == labelled.read_text("utf-8")
    assert json.loads(Path("report/metrics.json").read_bytes())["joint_accuracy"] == 1


@pytest.mark.parametrize("limit", ["MAX_SCORED_BYTES", "MAX_SCORED_TURNS"])
def test_a_very_large_labelled_file_is_not_held_for_scoring(run, labelled, monkeypatch, limit):
    monkeypatch.setattr(command, limit, 2)
    result = run("parse", str(labelled))
    assert len(rows(result.stdout)) == 3
    assert "only with --report" in result.stderr


def test_an_over_long_turn_keeps_its_place_and_sets_the_status(run):
    result = run("parse", "-", input=f"下一首\n{'长' * 513}\n下一首\n")
    assert result.exit_code == 1
    assert [row[2] for row in rows(result.stdout)] == ["music.next", "!unparsed", "music.next"]
    assert "line 2" in result.stderr
    assert "512" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give one session file"),
        (["absent.txt"], "absent.txt: No such file"),
        (["."], "Is a directory"),
        (["in.txt", "--model", "absent"], "absent"),
        (["in.txt", "--output", "./in.txt"], "is the input file"),
        (["in.txt", "--output", "."], "is a folder"),
        (["in.txt", "--report", "in.txt"], "give --report a folder"),
        (["in.txt", "--report", "report"], "no labels to score"),
    ],
)
def test_a_mistake_gets_one_line_and_status_two(run, arguments, message):
    Path("in.txt").write_text("下一首\n", "utf-8")
    result = run("parse", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    [line] = result.stderr.splitlines()
    assert message in line


@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_a_run_that_fails_midway_leaves_the_old_output(run, tmp_path, monkeypatch, workers):
    monkeypatch.setattr(command, "CHUNK_TURNS", 2)
    Path("in.txt").write_text("1\t下一首\n" * 9 + "2 取消\n", "utf-8")
    Path("out.txt").write_text("old")
    result = run("parse", "in.txt", "--output", "out.txt", "--workers", workers)
    assert result.exit_code == 2
    assert "line 10" in result.stderr
    assert Path("out.txt").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "out.txt"]


def test_the_output_may_be_a_device(run):
    assert run("parse", "-", "--output", os.devnull, input="下一首").exit_code == 0
    assert "music.next" in run("parse", "-", "--output", "/dev/stdout", input="下一首").stdout


@pytest.mark.slow
def test_workers_give_what_one_process_gives(run, monkeypatch):
    monkeypatch.setattr(command, "CHUNK_TURNS", 8)
    texts = ["导航去机场", "下一首", "打电话给10086"]
    lines = [f"{n}\t{texts[n % 3]}" for n in range(20)] + [f"{n}\t取消" for n in range(20)]
    lines += [f"0\t{'长' * 513}"] + ["0\t下一首"] * 30
    Path("in.txt").write_text("".join(f"{line}\tmusic.next\n" for line in lines), "utf-8")
    one, three = (run("parse", "in.txt", "--workers", count) for count in "13")
    assert (three.exit_code, three.stdout, three.stderr) == (1, one.stdout, one.stderr)
    assert len(rows(one.stdout)) == len(lines)
    assert len({row[2] for row in rows(one.stdout) if row[1] == "取消"}) == 3


def test_the_version_is_the_packages(run):
    assert run("--version").stdout == f"silstm {silstm.__version__}\n"
    assert silstm.__version__ == version("silstm")


@pytest.mark.parametrize("workers", ["1", pytest.param("2", marks=pytest.mark.slow)])
def test_a_named_encoding_reaches_the_lists_their_cache_and_the_workers(run, workers):
    Path("lists").mkdir()
    Path("lists/contact_name.txt").write_text("郑伟\n谢伟\n", "gbk")
    Path("in.txt").write_text("打电话给郑伟\n", "gbk")
    arguments = ("parse", "in.txt", "--thesauri", "lists", "--format", "jsonl")
    assert not json.loads(run(*arguments).stdout)["slots"][0]["listed"]
    result = run(*arguments, "--workers", workers, "--encoding", "gbk")
    assert json.loads(result.stdout)["slots"][0]["listed"]


@pytest.mark.parametrize("output", ["lists/song.txt", "lists/new.txt", "link.txt"])
def test_the_output_cannot_be_a_thesaurus(run, labelled, output):
    Path("lists").mkdir()
    Path("lists/song.txt").write_text("晚风\n", "utf-8")
    Path("link.txt").symlink_to("lists/song.txt")
    result = run("parse", str(labelled), "--thesauri", "lists", "--output", output)
    assert result.exit_code == 2
    assert "among the thesauri" in result.stderr
    assert Path("lists/song.txt").read_text("utf-8") == "晚风\n"


def test_the_outputs_suffix_picks_the_format_or_is_refused(run):
    run("parse", "-", "--output", "out.jsonl", input="下一首")
    assert json.loads(Path("out.jsonl").read_bytes())["text"] == "下一首"
    assert (
        ".xlsx is not written" in run("parse", "-", "--output", "out.xlsx", input="下一首").stderr
    )


@pytest.mark.parametrize(
    "text",
    [
        "text\tintent\n导航去机场\tnavigation.navigation\n取消\tnavigation.cancel_navigation\n",
        "播放 O\n青花词 B-song\nmusic.play\n",
    ],
)
def test_parse_and_evaluate_give_one_file_the_same_scores(run, text):
    Path("in.txt").write_text(text, "utf-8")
    run("parse", "in.txt", "--report", "a")
    run("evaluate", "--data", "in.txt", "--report", "b")
    parsed, evaluated = (json.loads(Path(name, "metrics.json").read_bytes()) for name in "ab")
    for name in ("intent_accuracy", "joint_accuracy"):
        assert parsed[name] == evaluated[name]


def test_the_output_is_as_private_as_the_input(run):
    Path("in.txt").write_text("打电话给郑伟\n", "utf-8")
    Path("in.txt").chmod(0o600)
    run("parse", "in.txt", "--output", "out.tsv")
    assert Path("out.tsv").stat().st_mode & 0o777 == 0o600


def test_an_empty_folder_of_thesauri_is_named(run, labelled):
    Path("lists").mkdir()
    result = run("parse", str(labelled), "--thesauri", "lists")
    assert result.exit_code == 2 and "no thesaurus here" in result.stderr
