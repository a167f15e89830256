from datetime import time

import pytest
from openpyxl import Workbook

from silstm.errors import DataError
from silstm.formats import read_corpus, read_turns


def workbook(path, **sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_numbers_and_times_come_back_as_typed(tmp_path):
    texts = [13800138000, 26.5, time(7, 30), "010"]
    rows = [["一月"], [], ["会话", "文本"], *([20270101001, text] for text in texts)]
    examples = list(read_turns(workbook(tmp_path / "a.xlsx", log=rows)))
    assert [e.text for e in examples] == ["13800138000", "26.5", "7:30", "010"]
    assert {e.session for e in examples} == {"20270101001"}
    assert [e.line for e in examples] == [4, 5, 6, 7]


def test_every_sheet_with_a_header_is_read_and_the_others_are_named(tmp_path, caplog):
    header = ["text", "intent"]
    path = workbook(
        tmp_path / "a.xlsx",
        notes=[["请勿修改"]],
        lights=[header, ["开灯", "on"], ["关灯", "off"]],
        fans=[header, ["开风扇", "on"], ["关风扇", "off"]],
    )
    examples = read_corpus([path]).examples
    assert [e.text for e in examples] == ["开灯", "关灯", "开风扇", "关风扇"]
    assert {e.session for e in examples} == {None}
    assert "notes" in caplog.text


def test_a_damaged_workbook_gets_a_message(tmp_path):
    path = workbook(tmp_path / "a.xlsx", log=[["取消"]])
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DataError, match="not a readable workbook"):
        list(read_turns(path))


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["Z1048576"] = "text", "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(DataError, match="row 1,048,576 and column 26; delete the stray cell"):
        list(read_turns(tmp_path / "a.xlsx"))
