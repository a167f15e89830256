"""Session files and CSV: one turn a line, with its columns between tabs or other separators."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from silstm.errors import DataError
from silstm.formats.notes import Notes
from silstm.formats.records import Items
from silstm.formats.tabular.columns import ID, find_header, find_layout
from silstm.formats.tabular.rows import read_rows
from silstm.formats.tabular.tables import SEPARATORS, Row, filled, split_rows
from silstm.text.markers import blank_markers

_LEADING_ID = re.compile(rf'"?({ID})"?(.)')


def _head_rows(head: Sequence[str], separator: str, path: str) -> list[Row]:
    return list(split_rows(head, separator, path, strict=False))


def _separator(head: Sequence[str], path: str, *, sheet: bool) -> str:
    lines = [line for line in head if line.strip()]
    counts = {separator: sum(separator in line for line in lines) for separator in SEPARATORS}
    for separator in filter(counts.get, SEPARATORS):
        header = find_header(_head_rows(head, separator, path), sheet=sheet)
        if header and header.width > 1:
            return separator
    if sheet:
        return max("\t,;|", key=lambda separator: (counts[separator], separator == ","))
    # Outside a .csv, commas and spaces are a part of speech unless an id precedes them throughout.
    starts = [match for line in lines if (match := _LEADING_ID.match(blank_markers(line)))]
    if counts["\t"] or len(starts) < max(2, len(lines) - 1):
        return "\t"
    followers = {match[2] for match in starts}
    if followers <= {" ", "\u3000"}:
        message = "spaces separate the ids from the texts; use tabs, or add the header line: text"
        raise DataError.at(path, head.index(lines[0]) + 1, message)
    return followers.pop() if len(followers) == 1 and followers <= set(SEPARATORS) else "\t"


def read_delimited(head: Sequence[str], lines: Iterable[str], notes: Notes) -> Items:
    path = notes.path
    sheet = path.lower().endswith(".csv")
    separator = _separator(head, path, sheet=sheet)
    first_rows = _head_rows(head, separator, path)
    layout = find_layout(first_rows, notes, sheet=sheet or path.lower().endswith(".tsv"))
    # Our own output has neither a header nor a quoted id, and its quotes are the speaker's.
    quotes = bool(layout.header) or any(line.startswith('"') and '"\t' in line for line in head)
    rows = split_rows(lines, separator, path, quotes=quotes)
    if separator != "\t" and layout.header is None and layout.width > 1:
        # Else the text after an unquoted comma would pass for an intent.
        widths = Counter(len(cells) for _, cells in first_rows if filled(cells) > 1)
        usual = max(widths, key=widths.__getitem__, default=2)
        layout = replace(layout, width=min(layout.width, usual))
    if layout.width == 1:
        rows = ((number, [separator.join(cells).rstrip(separator)]) for number, cells in rows)
    return read_rows(rows, first_rows, layout, notes, escaped=separator == "\t")
