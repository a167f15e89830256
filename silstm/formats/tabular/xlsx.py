"""Workbooks: every visible sheet that has a header, or else the first that holds anything."""

import io
import logging
import re
import zipfile
import zlib
from datetime import time
from typing import IO

from silstm.errors import DataError
from silstm.formats.notes import Notes
from silstm.formats.records import Items
from silstm.formats.source import HEAD_LINES
from silstm.formats.tabular.columns import find_header, find_layout
from silstm.formats.tabular.rows import read_rows
from silstm.formats.tabular.tables import Row

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls
# The library holds the whole rectangle of a sheet's cells in memory, the empty ones too.
_MOST_AREA = 1_000_000  # cells, unless a fair share of them is filled
_LEAST_FILLED = 0.02
_FILLED_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Z]{1,3})(\d{1,9})["'][^<>]*(?<!/)>"""
)

log = logging.getLogger("silstm")


def _as_typed(cell: object) -> str:
    """A cell as its author typed it: the sheet stores 10086 as 10086.0 and 7:30 as a time."""
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, time) and not cell.second:
        return f"{cell.hour}:{cell.minute:02}"
    return str(cell)


def _check_area(place: str, rows: int, columns: int, filled: int) -> None:
    if rows * columns > max(_MOST_AREA, filled / _LEAST_FILLED):
        message = (
            f"a sheet is nearly empty but reaches row {rows:,} and column {columns:,}; "
            "delete the stray cell there (Ctrl+End finds it), or save the sheet as .csv"
        )
        raise DataError.at(place, None, message)


def _extent(sheet: IO[bytes]) -> tuple[int, int, int]:
    """The last row, the last column and the number of the filled cells in a sheet's XML."""
    rows = filled = 0
    letters: set[bytes] = set()
    rest = b""
    while block := sheet.read(1 << 20):
        cells = _FILLED_CELL.findall(rest + block)
        rest = block[-200:]  # a cell's tag may lie across two blocks
        rows = max([rows, *(int(row) for _, row in cells)])
        letters.update(column for column, _ in cells)
        filled += len(cells)
    numbers = (sum((c - 64) * 26**at for at, c in enumerate(name[::-1])) for name in letters)
    return rows, max(numbers, default=0), filled


def _refuse_stray_cells(raw: bytes, path: str) -> None:
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    _check_area(path, *_extent(sheet))


def _sheets(raw: bytes, path: str) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    sheets = {}
    try:
        if raw.startswith(SIGNATURES[0]):
            _refuse_stray_cells(raw, path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible:
                log.warning("%s: not reading the hidden sheet %s", path, about.name)
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if sheet.start:
                if sheet.height * sheet.width > _MOST_AREA:  # xls and ods are not checked above
                    filled = sum(len(row) - row.count("") for row in sheet.iter_rows())
                    _check_area(path, sheet.height, sheet.width, filled)
                rows = enumerate(sheet.to_python(), sheet.start[0] + 1)
                sheets[about.name] = [(line, list(map(_as_typed, cells))) for line, cells in rows]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        message = f"not a readable workbook ({error}); save it again as .xlsx or .csv"
        raise DataError.at(path, None, message) from error
    return sheets


def read_workbook(raw: bytes, notes: Notes) -> Items:
    path = notes.path
    sheets = _sheets(raw, path)
    headed = [name for name, rows in sheets.items() if find_header(rows[:HEAD_LINES], sheet=True)]
    chosen = headed or list(sheets)[:1]
    if skipped := [name for name in sheets if name not in chosen]:
        log.warning("%s: not reading the sheets without a header: %s", path, ", ".join(skipped))
    for name in chosen:
        notes.path = f"{path}[{name}]" if len(sheets) > 1 else path
        head = sheets[name][:HEAD_LINES]
        yield from read_rows(sheets[name], head, find_layout(head, notes, sheet=True), notes)
        notes.finish()
        yield None
