"""The sheet of turns to label: CSV, TSV or xlsx that a spreadsheet shows and saves unchanged."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from silstm.errors import DataError
from silstm.files import StrPath

# For the person who labels. A reader passes over them, and knows by them that cells are escaped.
HINT_COLUMNS = ("hint_confidence", "hint_count", "hint_other_intents", "hint_previous_turn")
COLUMNS = ("session_id", "text", "intent", "markup", "checked", *HINT_COLUMNS)
_WIDTHS = (11, 40, 30, 60, 9, 16, 11, 45, 30)  # in digits
_SUFFIXES = (".csv", ".tsv", ".xlsx")
# A spreadsheet would save 010 as 10, and 3-5 as a date.
_is_numeric = re.compile(r"[0-9][0-9 .,:/%年月日时分秒eEaApPmM+-]*").fullmatch

Cell = str | float


def check_suffix(path: StrPath) -> None:
    if Path(path).suffix.lower() not in _SUFFIXES:
        raise DataError.at(path, None, "is not a sheet's name; end it with .xlsx, .csv or .tsv")


def write_sheet(rows: Iterable[Sequence[Cell]], path: Path, suffix: str) -> None:
    """Write rows of `COLUMNS`, whose texts are escaped already, in the format of `suffix`."""
    table = [COLUMNS, *([_kept_as_text(cell) for cell in row] for row in rows)]
    if suffix.lower() == ".xlsx":
        path.write_bytes(_workbook(table))
        return
    # Without a byte-order mark, Excel reads UTF-8 as the system's own encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, "excel-tab" if suffix.lower() == ".tsv" else "excel").writerows(table)


def _kept_as_text(cell: Cell) -> Cell:
    return "\\" + cell if isinstance(cell, str) and _is_numeric(cell) else cell


def _workbook(table: Sequence[Sequence[Cell]]) -> bytes:
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet, as_text = book.add_worksheet("turns"), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 0)
        for column, width in enumerate(_WIDTHS):
            sheet.set_column(column, column, width, as_text)
        for row, cells in enumerate(table):
            for column, cell in enumerate(cells):
                if not isinstance(cell, str):
                    sheet.write_number(row, column, cell, book.formats[0])
                elif cell:
                    sheet.write_string(row, column, cell)
    return file.getvalue()
