"""Workbooks: every visible sheet that has a header, or else the first that holds anything."""

import io
import logging
from datetime import time

from silstm.errors import DataError
from silstm.formats.columns import Row, find_header, find_layout
from silstm.formats.labels import Markup
from silstm.formats.rows import Items, read_rows
from silstm.formats.source import HEAD_LINES

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # xlsx and ods; xls

log = logging.getLogger("silstm")


def _as_typed(cell: object) -> str:
    """A cell as its author typed it: the sheet stores 10086 as 10086.0 and 7:30 as a time."""
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
    if isinstance(cell, time) and not cell.second:
        return f"{cell.hour}:{cell.minute:02}"
    return str(cell)


def _sheets(raw: bytes, path: str) -> dict[str, list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    sheets = {}
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        for about in book.sheets_metadata:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if about.visible == SheetVisibleEnum.Visible and sheet.start:
                rows = enumerate(sheet.to_python(), sheet.start[0] + 1)
                sheets[about.name] = [(line, list(map(_as_typed, cells))) for line, cells in rows]
    except CalamineError as error:
        message = f"not a readable workbook ({error}); save it again as .xlsx or .csv"
        raise DataError.at(path, None, message) from error
    return sheets


def read_workbook(raw: bytes, path: str, mode: Markup) -> Items:
    sheets = _sheets(raw, path)
    headed = [name for name, rows in sheets.items() if find_header(rows[:HEAD_LINES], sheet=True)]
    chosen = headed or list(sheets)[:1]
    if skipped := [name for name in sheets if name not in chosen]:
        log.warning("%s: not reading the sheets without a header: %s", path, ", ".join(skipped))
    for name in chosen:
        place = f"{path}[{name}]" if len(sheets) > 1 else path
        head = sheets[name][:HEAD_LINES]
        yield from read_rows(sheets[name], head, find_layout(head, place, sheet=True), place, mode)
        yield None
