"""Session files and CSV: one turn a line, with its columns between tabs or other separators."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from silstm.errors import DataError
from silstm.formats.columns import ID, Row, filled, find_header, find_layout
from silstm.formats.labels import Markup
from silstm.formats.rows import Items, read_rows

_SEPARATORS = "\t,;|，；"
_is_quoted = re.compile(r'"(?:[^"]|"")*"').fullmatch
_opens_quote = re.compile(r'\t"[^"\t]*$').search
_closes_quote = re.compile(r'[^"\t]*"(\t|$)').match
_LEADING_ID = re.compile(rf'"?({ID})"?(.)')


def _tab_rows(lines: Iterable[str], path: str) -> Iterator[Row]:
    # Quotes are plain text here, so a stray one cannot swallow the lines after it.
    opened = -1
    for number, line in enumerate(lines, 1):
        if '"' in line:
            if opened == number - 1 and _closes_quote(line):
                message = "a quoted cell runs over two lines; write a line end in the text as \\n"
                raise DataError.at(path, opened, message)
            opened = number if _opens_quote(line) else -1
        yield number, line.rstrip("\n").split("\t")


def _unquoted(rows: Iterable[Row]) -> Iterator[Row]:
    for number, cells in rows:
        yield number, [c[1:-1].replace('""', '"') if _is_quoted(c) else c for c in cells]


def _csv_rows(lines: Iterable[str], separator: str, path: str, *, strict: bool) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        message = f'broken quoting ({error}); put the whole cell in quotes, and double a " inside'
        raise DataError.at(path, number, message) from None


def _head_rows(head: Sequence[str], separator: str, path: str) -> list[Row]:
    if separator == "\t":
        return list(_unquoted(_tab_rows(head, path)))
    return list(_csv_rows(head, separator, path, strict=False))


def _separator(head: Sequence[str], path: str, *, sheet: bool) -> str:
    lines = [line for line in head if line.strip()]
    counts = {separator: sum(separator in line for line in lines) for separator in _SEPARATORS}
    for separator in filter(counts.get, _SEPARATORS):
        header = find_header(_head_rows(head, separator, path), sheet=sheet)
        if header and header.width > 1:
            return separator
    if sheet:
        return max("\t,;|", key=lambda separator: (counts[separator], separator == ","))
    # Outside a .csv, commas and spaces are a part of speech unless an id precedes them throughout.
    starts = [match for line in lines if (match := _LEADING_ID.match(line))]
    if counts["\t"] or len(starts) < max(2, len(lines) - 1):
        return "\t"
    followers = {match[2] for match in starts}
    if followers <= {" ", "\u3000"}:
        message = "spaces separate the ids from the texts; use tabs, or add the header line: text"
        raise DataError.at(path, head.index(starts[0].string) + 1, message)
    return followers.pop() if len(followers) == 1 and followers <= set(_SEPARATORS) else "\t"


def read_delimited(head: Sequence[str], lines: Iterable[str], path: str, mode: Markup) -> Items:
    sheet = path.lower().endswith(".csv")
    separator = _separator(head, path, sheet=sheet)
    first_rows = _head_rows(head, separator, path)
    layout = find_layout(first_rows, path, sheet=sheet or path.lower().endswith(".tsv"))
    if separator == "\t":
        rows = _tab_rows(lines, path)
        # Our own output has neither a header nor a quoted id, and its quotes are the speaker's.
        if layout.header or any(line.startswith('"') and '"\t' in line for line in head):
            rows = _unquoted(rows)
    else:
        rows = _csv_rows(lines, separator, path, strict=True)
        if layout.header is None and layout.width > 1:
            # Else the text after an unquoted comma would pass for an intent.
            widths = Counter(len(cells) for _, cells in first_rows if filled(cells) > 1)
            layout = replace(layout, width=min(4, max(widths, key=widths.__getitem__, default=2)))
    if layout.width == 1:
        rows = ((number, [separator.join(cells).rstrip(separator)]) for number, cells in rows)
    return read_rows(rows, first_rows, layout, path, mode, escaped=separator == "\t")
