import csv
import json
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest

from silstm import DataError
from silstm.evaluation.labels import labels_of
from silstm.formats import read_corpus
from silstm.formats.tabular.sheets import write_sheet
from silstm.runtime import Pipeline

AWKWARD = [
    "=1+1",
    '"=2+2"',
    "@播放稻香",
    "-5度",
    "010",
    "3-5",
    "13812345678901234",
    "\\1",
    "播放<b>a||b</b>",
    "播放\t晚风",
    "导航去\n机场",
    '导航去"西湖",好吗',
    "打开[台灯](device)",
    "text",
    "#7",
    "去\x01机场",
]


@pytest.fixture(autouse=True)
def never_certain(monkeypatch):
    """So that every turn is a candidate, whatever the built-in model has learned."""
    parse = Pipeline.parse_batch
    monkeypatch.setattr(
        Pipeline, "parse_batch", lambda *a: [replace(t, parse_confidence=0.5) for t in parse(*a)]
    )


@pytest.fixture
def log(tmp_path):
    def save(*sessions):
        turns = [{"session_id": n, "text": t} for n, texts in enumerate(sessions) for t in texts]
        (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, turns)))
        return "log.jsonl"

    return save


def checked(sheet, only=None):
    """The examples of a sheet once its rows are marked: all, or only those of some texts."""
    if sheet.endswith(".xlsx"):
        book = openpyxl.load_workbook(sheet)
        for row in book.active.iter_rows(min_row=2):
            row[4].value = "x"
        book.save(sheet)
    else:
        dialect = "excel-tab" if sheet.endswith(".tsv") else "excel"
        with Path(sheet).open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file, dialect)
        marked = [[*r[:4], "x" * (only is None or r[1] in only), *r[5:]] for r in rows]
        with Path(sheet).open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, dialect).writerows([header, *marked])
    return read_corpus(sheet).examples


@pytest.mark.parametrize("sheet", ["out.csv", "out.tsv", "out.xlsx"])
def test_the_sheet_reads_back_as_the_parses_with_no_warning(run, log, nlu, sheet, caplog):
    texts = [*AWKWARD, "导航去火车站", "桌蓝七呀跑"]
    assert run("suggest", log(*([text] for text in texts)), "--output", sheet).exit_code == 0
    examples = checked(sheet)
    assert not caplog.records
    assert sorted(example.text for example in examples) == sorted(texts)
    for example in examples:
        ours, parsed = labels_of(example, "OTHERS"), labels_of(nlu.parse(example.text), "OTHERS")
        assert (ours.intents, ours.spans) == (parsed.intents, parsed.spans)


def test_no_cell_is_a_formula_or_a_number_to_a_spreadsheet(run, log, tmp_path):
    for sheet in ("out.csv", "out.xlsx"):
        run("suggest", log(AWKWARD), "--output", sheet)
    saved = (tmp_path / "out.csv").read_text("utf-8")
    assert saved.startswith("\ufeff")
    cells = [cell for row in csv.reader(saved.splitlines()) for cell in row[:4] + row[7:]]
    assert not [cell for cell in cells if cell.startswith(tuple('=+-@"')) or cell.isdigit()]
    rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows()
    assert {cell.data_type for row in rows for cell in row[:4]} == {"s"}


def test_a_turn_keeps_the_history_that_it_needs(run, log):
    path = log(["导航去机场", "取消"], ["放一首青花瓷", "打电话给10086"])
    run("suggest", path, "--output", "out.csv")
    examples = checked("out.csv")
    assert [e.text for e in examples if e.session] == ["导航去机场", "取消"]
    assert len({e.session for e in examples if e.session}) == 1


def test_a_turn_that_history_would_change_is_learned_only_as_a_first_turn(run, log):
    run("suggest", log(["取消"], ["打电话给10086"]), "--output", "out.csv")
    in_session = {e.text: e.session is not None for e in checked("out.csv")}
    assert in_session == {"取消": True, "打电话给10086": False}


def test_an_edited_sheet_reads_back_and_is_not_overwritten(run, log, tmp_path, caplog):
    path = log(["开台灯吧"], ["他昨天那个事"])
    run("suggest", path, "--output", "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    for _, text, intent, markup, *_ in book.active.iter_rows(min_row=2):
        labels = (
            ("on", "开<device>台灯</device>吧") if text.value == "开台灯吧" else ("(none)", None)
        )
        intent.value, markup.value = labels
    book.save(tmp_path / "out.xlsx")
    again = run("suggest", path, "--output", "out.xlsx")
    assert again.exit_code == 2 and "--overwrite" in again.stderr
    found = {e.text: (e.intents, len(e.spans)) for e in checked("out.xlsx")}
    assert found == {"开台灯吧": (("on",), 1), "他昨天那个事": ((), 0)}
    assert not caplog.records
    assert run("suggest", path, "--output", "out.xlsx", "--overwrite").exit_code == 0


@pytest.mark.parametrize("sheet", ["out.csv", "out.tsv", "out.xlsx"])
def test_an_unchecked_sheet_gives_no_label(run, log, sheet, caplog):
    run("suggest", log(["导航去机场", "取消"], ["打电话给10086"]), "--output", sheet)
    with pytest.raises(DataError, match="holds no examples"):
        read_corpus(sheet)
    assert "a mark in the column checked" in caplog.text


def test_the_unchecked_history_of_a_checked_turn_is_only_its_context(run, log):
    run("suggest", log(["导航去机场", "取消"], ["打电话给10086"]), "--output", "out.csv")
    found = [(e.text, e.context_only) for e in checked("out.csv", only=["取消"])]
    assert found == [("导航去机场", True), ("取消", False)]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_workbook_that_cannot_be_written_fails_like_any_file():
    with pytest.raises(OSError, match="No space left"):
        write_sheet([], Path("/dev/full"), ".xlsx")


def test_the_log_is_neither_overwritten_nor_exposed(run, tmp_path):
    (path := tmp_path / "log.csv").write_text("text\n导航去机场\n", "utf-8")
    path.chmod(0o600)
    assert run("suggest", "log.csv", "--output", "log.csv", "--overwrite").exit_code == 2
    assert path.read_text("utf-8") == "text\n导航去机场\n"
    run("suggest", "log.csv", "--output", "out.csv")
    assert (tmp_path / "out.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("texts", "sheet", "cause"), [(["开灯"], "out.pdf", ".xlsx"), (["。"], "out.csv", "no turn")]
)
def test_nothing_is_written_for_bad_input(run, log, tmp_path, texts, sheet, cause):
    result = run("suggest", log(texts), "--output", sheet)
    assert result.exit_code == 2 and cause in result.stderr
    assert not (tmp_path / sheet).exists()
