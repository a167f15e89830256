import csv
import json
import random
from contextlib import nullcontext
from importlib.util import find_spec

import psutil
import pytest
from typer.testing import CliRunner

from silstm.cli import build_app
from silstm.distributed.ray_logs import connected
from silstm.errors import UsageError
from silstm.formats import read_turns

if not find_spec("ray"):  # not imported yet: `connected` has to set its environment first
    pytest.skip("ray is not installed", allow_module_level=True)

pytestmark = pytest.mark.slow

TURNS = [("007", "导航去机场"), ("7", "打电话给10086"), ("007", "取消"), ("7", "取消")]


@pytest.fixture(scope="module")
def ray(private_cache):
    with connected("local"):
        import ray

        yield ray


@pytest.fixture
def parse(ray, monkeypatch):
    """Run `silstm parse`, with one Ray instance for all runs."""
    monkeypatch.setattr("silstm.distributed.ray_job.connected", nullcontext)
    return lambda *arguments: CliRunner().invoke(
        build_app(), ["parse", *map(str, arguments)], catch_exceptions=False
    )


def test_a_local_instance_has_no_dashboard_process(ray):
    commands = [" ".join(child.cmdline()) for child in psutil.Process().children(recursive=True)]
    assert any("gcs_server" in command for command in commands)
    assert not any("dashboard/dashboard.py" in command for command in commands)


def test_shuffled_parquet_gives_the_librarys_parses(ray, tmp_path, nlu, examples):
    import pyarrow as pa
    from pyarrow import parquet

    from silstm.distributed import parse_dataset

    log = [(turn.session, turn.text) for turn in read_turns(examples / "labelled.txt")]
    rows = [{"session_id": session, "text": text, "at": n} for n, (session, text) in enumerate(log)]
    random.Random(0).shuffle(rows)
    for part in range(3):
        parquet.write_table(pa.Table.from_pylist(rows[part::3]), tmp_path / f"{part}.parquet")
    dataset = ray.data.read_parquet(str(tmp_path))
    parsed = sorted(parse_dataset(dataset, order="at").take_all(), key=lambda row: row["at"])
    parses = [json.loads(row["parse"]) for row in parsed]
    assert [(p["intent"], [slot["value"] for slot in p["slots"]]) for p in parses] == [
        (turn.intent, [slot.value for slot in turn.slots]) for turn in nlu.parse_stream(log)
    ]
    with pytest.raises(UsageError, match="no column 'time'"):
        parse_dataset(ray.data.from_arrow(pa.Table.from_pylist(rows[:1])), order="time")


def test_the_command_writes_what_it_does_without_ray(parse, tmp_path):
    path = tmp_path / "log.csv"
    with path.open("w", encoding="gbk", newline="") as file:
        csv.writer(file).writerows([("会话", "文本"), *TURNS, ("7", "字" * 513)])
    alone, on_ray = parse(path), parse(path, "--ray", "local")
    assert (on_ray.exit_code, on_ray.stdout) == (1, alone.stdout)
    assert "turn 5: the turn has 513 characters" in on_ray.stderr


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_a_folders_sessions_run_on_from_file_to_file(parse, tmp_path, nlu, suffix):
    for day, turns in enumerate([TURNS[:2], TURNS[2:]]):
        lines = ["session_id,text", *map(",".join, turns)]
        if suffix == "jsonl":
            lines = [json.dumps({"session_id": session, "text": text}) for session, text in turns]
        (tmp_path / f"day{day}.{suffix}").write_text("\n".join(lines) + "\n", "utf-8")
    result = parse(tmp_path, "--ray", "local", "--format", "jsonl")
    parses = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(p["session_id"], p["text"]) for p in parses] == TURNS
    assert [p["intent"] for p in parses] == [turn.intent for turn in nlu.parse_stream(TURNS)]


def test_damaged_data_gives_one_message(parse, tmp_path):
    (tmp_path / "log.parquet").write_text("not Parquet")
    result = parse(tmp_path / "log.parquet", "--ray", "local")
    assert (result.exit_code, len(result.stderr.splitlines())) == (2, 1)


def test_workers_apply_rules_and_wake_words(parse, car_rules, tmp_path, monkeypatch):
    log = tmp_path / "log.txt"
    log.write_text("a\t小迪小迪老规矩\na\t取消\n", "utf-8")
    monkeypatch.chdir(car_rules.parent)
    given = log, "--rules", car_rules.name, "--wake-word", "小迪小迪"
    result = parse(*given, "--ray", "local")
    assert result.stdout == parse(*given).stdout and "||公司" in result.stdout
    assert "Rules answered 1 of 2 turns" in result.stderr
