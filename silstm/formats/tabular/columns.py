"""Which column holds what: from a header in its usual spellings, or else by position."""

import logging
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from silstm.errors import DataError
from silstm.formats.fields import TURN_FIELDS, roles
from silstm.formats.notes import Notes, quoted
from silstm.formats.tabular.sheets import HINT_COLUMNS
from silstm.formats.tabular.tables import Row, filled

ABSENT = sys.maxsize  # the position of a column that the table lacks
_HEADER_WITHIN = 10  # rows
_MAX_TITLES = 3

ID = r"[A-Za-z_.:-]{0,40}[0-9][0-9A-Za-z_.:-]*"
_is_id = re.compile(ID).fullmatch
_is_label = re.compile(r"[A-Za-z][A-Za-z0-9_.#/+-]*").fullmatch
_is_speech = re.compile(r"[\u3400-\u9fff]|[A-Za-z] [A-Za-z]").search
_is_timestamp = re.compile(
    r"\[?(\d{2,4}[-/.年]\d\d?[-/.月]\d{1,4}日?|\d\d?:\d\d:\d\d)[-+:.,\d TZAPMUC上下午]*\]?"
).fullmatch

log = logging.getLogger("silstm")


@dataclass(frozen=True, slots=True)
class Layout:
    """Where a table's columns are, and the line after which its turns begin."""

    columns: dict[str, int]
    width: int
    after: int = 0
    header: list[str] | None = None


def find_header(head: Sequence[Row], *, sheet: bool) -> Layout | None:
    """A header among the first rows. In a `sheet`, one known name is enough."""
    rows = [row for row in head if filled(row[1])]
    single = all(filled(cells) == 1 for _, cells in rows)
    for index, (line, cells) in enumerate(rows[:_HEADER_WITHIN]):
        columns = roles(cells)
        if any(_is_id(cell.strip()) for cell in cells[:1]):
            break
        if filled(cells) == 1:
            named = single and columns.keys() & TURN_FIELDS
            # A speaker may say 问题 or "question", but hardly "text" or "asr_result".
            is_name = index == 0 and (cells[0].strip().lower() == "text" or "_" in cells[0])
            if named and (sheet or is_name):
                return Layout(columns, 1, line, cells)
        elif len(columns) > 1 or (columns and sheet and _stands_out(cells, rows[index + 1 :])):
            return Layout(columns, len(cells), line, cells)
    return None


def _stands_out(cells: list[str], below: Sequence[Row]) -> bool:
    """Whether a row can be a header, and is not a turn whose id happens to be a column's name."""
    return bool(below) and all(other[0] != cells[0] for _, other in below)


def _holds_text_and_intent(rows: list[list[str]]) -> bool:
    firsts, seconds = [cells[0].strip() for cells in rows], [cells[1].strip() for cells in rows]
    if sum(bool(_is_speech(cell)) for cell in firsts) * 2 <= len(rows):
        return False
    labels = all(map(_is_label, filter(None, seconds)))
    numbered = all(cell[-1:].isdigit() for cell in firsts)  # as in 会话1
    return not numbered and (labels or len(set(seconds)) * 1.5 <= len(set(firsts)))


def _is_unknown_header(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a first row holds names of columns that are not known, rather than a turn."""
    names = [cell.strip() for cell in cells if cell.strip()]
    if len(names) < 2 or not below or any(char.isdigit() for char in "".join(names)):
        return False
    in_one_script = len({name.isascii() for name in names}) == 1
    if not in_one_script or not cells[0].strip() or any(other[0] == cells[0] for other in below):
        return False
    if len(below) > 1 and all(_is_id(other[0].strip()) for other in below):
        return True
    return all(map(_is_label, names)) and ("_" in "".join(names[:2]) or bool(roles(names[:2])))


def _turn_columns(rows: list[Row], path: str) -> list[int]:
    """The places of the id, the text, the intent and the markup, passing over timestamps."""
    width = min((len(cells) for _, cells in rows), default=0)
    columns = [[cells[at].strip() for _, cells in rows] for at in range(width)]
    spoken = [sum(bool(_is_speech(cell)) for cell in column) * 2 > len(rows) for column in columns]
    # Our own output repeats the text in its markup, and that text may be a time or a number.
    is_ours = width == 4 and all(t in m or "</" in m for t, m in zip(*columns[1::2], strict=True))
    if is_ours or not any(spoken):
        return [0, 1, 2, 3]
    first = spoken.index(True, 1) if any(spoken[1:]) else 1
    times = [at for at, column in enumerate(columns) if all(map(_is_timestamp, column))]
    if first == 1:
        times = [at for at in times if at > 0 or len(set(columns[0])) == len(rows) > 1]
    for at in times:
        log.warning("%s: not reading column %d, which holds timestamps", path, at + 1)
    kept = [at for at in range(width + 4) if at not in times]
    if kept[0] == first:
        return [ABSENT, *kept[:3]]
    if kept[1] < first and len(rows) > 1 and not any(map(_is_speech, columns[kept[1]])):
        message = (
            f"column {kept[1] + 1} ({quoted(columns[kept[1]][0])}) does not look like the text, "
            "as a later one does; add a first line that names the columns: session_id, text..."
        )
        raise DataError.at(path, rows[0][0], message)
    return kept[:4]


def _by_position(head: Sequence[Row], path: str) -> Layout:
    rows = [row for row in head if filled(row[1])]
    with_ids = [cells for _, cells in rows if len(cells) > 1 and _is_id(cells[0].strip())]
    wide_rows = [row for row in rows if filled(row[1]) > 1]
    wide = [cells for _, cells in wide_rows]
    if not with_ids and len(wide) * 2 <= len(rows):
        return Layout({"text": 0}, 1)
    if wide and _is_unknown_header(wide[0], wide[1:]):
        message = (
            f"{quoted(', '.join(wide[0]))} looks like a header, but its names are not known; "
            "name the column of ids session_id and that of turns text"
        )
        raise DataError.at(path, wide_rows[0][0], message)
    if wide and _holds_text_and_intent(wide):
        message = (
            "the columns look like text and intent, but without a header they are read as "
            "session id and text; add a first line that names them: text and intent, "
            "or session_id and text"
        )
        raise DataError.at(path, rows[0][0], message)

    def is_title(row: Row) -> bool:
        cells = row[1]
        return filled(cells) == 1 and (len(cells) == 1 or bool(_is_speech(cells[0])))

    titles = list(takewhile(is_title, rows[:_MAX_TITLES]))
    for line, cells in titles:
        title = quoted(cells[0].strip())
        log.warning("%s, line %d: skipped %s as a title: it has no id", path, line, title)
    places = _turn_columns(wide_rows, path)
    columns = dict(zip(("session", "text", "intent", "markup"), places, strict=True))
    return Layout(columns, places[-1] + 1, titles[-1][0] if titles else 0)


def header_layout(line: int, cells: list[str], notes: Notes) -> Layout:
    columns = roles(cells)
    unread = [name.strip() for at, name in enumerate(cells) if at not in columns.values()]
    unread = [name for name in unread if name not in HINT_COLUMNS]
    if not columns.keys() & TURN_FIELDS:
        message = (
            f"the header has no text column; rename the one with the turns {quoted(unread)} to text"
        )
        raise DataError.at(notes.path, line, message)
    notes.unread(unread, "columns", has_session="session" in columns)
    return Layout(columns, len(cells), line, cells)


def find_layout(head: Sequence[Row], notes: Notes, *, sheet: bool) -> Layout:
    found = find_header(head, sheet=sheet)
    if found is None or found.header is None:
        return _by_position(head, notes.path)
    return replace(header_layout(found.after, found.header, notes), width=found.width)
