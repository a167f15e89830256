"""The text of one thesaurus file: a plain list, or a table with a header."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf
from pathlib import Path

from silstm.errors import DataError
from silstm.files import decode
from silstm.types import Entry

_DELIMITERS = "\t,;，"
_COLUMNS = {
    "value": ("value", "values", "name", "名称"),
    "aliases": ("aliases", "alias", "别名"),
    "weight": ("weight", "权重"),
    "id": ("id", "编号"),
    "fuzzy": ("fuzzy",),
}
_BOOLEANS = {
    "": True,
    "yes": True,
    "true": True,
    "1": True,
    "no": False,
    "false": False,
    "0": False,
}
_MOST_TITLE_LINES = 10
_TITLE = re.compile(r"^#\s|^by\W|://|©|\d{4}[-./年]\d\d?[-./月]\d", re.IGNORECASE)
_TWO_COLUMNS = re.compile(r".[,;，]|\S +\d+( [a-z]+)?$")
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_ESCAPED = re.compile(r'\\([\\tnr|"=+@-])')
_NEEDS_ESCAPE = re.compile(r'[\\\t\n\r|]|^["=+@-]')
_ALIAS = re.compile(r"(?:\\.|[^|])+")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}
_LETTERS = {control: letter for letter, control in _CONTROLS.items()}


def _unquote(cell: str) -> str:
    quoted = _QUOTED.fullmatch(cell)
    return quoted[1].replace('""', '"').strip() if quoted else cell


def _rows(
    lines: list[str], first: int, delimiter: str, path: Path
) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row from `first` on that is not empty."""
    rest = (line + "\n" for line in islice(lines, first, None))
    # In a tab-separated list a quote may begin a title, so it never runs past its cell.
    quote = None if delimiter == "\t" else '"'
    reader = csv.reader(
        rest, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True
    )
    line = first + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, [_unquote(c) for c in cells] if delimiter == "\t" else cells
            line = first + reader.line_num + 1
    except csv.Error as error:
        message = f"a broken quote or an overlong cell ({error}); write a quote in a cell as two"
        raise DataError.at(path, line, message) from error


def _find_header(lines: list[str], path: Path) -> tuple[int, str, dict[str, int]] | None:
    """The header's line, its delimiter and the place of each column that it names."""
    headers = []
    for number, line in enumerate(lines[:_MOST_TITLE_LINES]):
        for delimiter in _DELIMITERS:
            cells = [_unquote(cell.strip()).lower() for cell in line.split(delimiter)]
            columns = {
                column: cells.index(name)
                for column, names in _COLUMNS.items()
                for name in reversed(names)
                if name in cells
            }
            is_first = not "".join(lines[:number]).strip()
            # Further down a plain list, "Name" is an entry like any other.
            if "value" in columns and len(cells) > 1:
                headers.append((number, delimiter, columns))
            elif is_first and line.strip().strip('"').lower() == "value":
                return number, "," if path.suffix.lower() == ".csv" else "\t", columns
            elif is_first and len(columns) > 1:
                raise DataError.at(path, number + 1, "name the column of entries `value`")
    return max(headers, key=lambda header: len(header[2]), default=None)


def _unescape(cell: str) -> str:
    return _ESCAPED.sub(lambda match: _CONTROLS.get(match[1], match[1]), cell)


def _entry(cells: list[str], columns: dict[str, int]) -> Entry:
    value, aliases, weight, id, fuzzy = (
        cells[place] if (place := columns.get(name, len(cells))) < len(cells) else ""
        for name in Entry._fields
    )
    if not value:
        raise ValueError("the value is empty; fill it in or delete the row")
    try:
        number = float(weight) if weight else None
    except ValueError:
        number = inf
    if number is not None and not 0 <= number < inf:
        raise ValueError(
            f"the weight {weight!r} is not a number from 0 up; write it as 1200 or 0.5"
        )
    if fuzzy.lower() not in _BOOLEANS:
        raise ValueError(f"fuzzy is {fuzzy!r}; write yes or no")
    names = [_unescape(alias.strip()) for alias in _ALIAS.findall(aliases) if alias.strip()]
    return Entry(
        _unescape(value), tuple(names), number, _unescape(id) or None, _BOOLEANS[fuzzy.lower()]
    )


def _read_table(
    lines: list[str], header: int, delimiter: str, columns: dict[str, int], path: Path
) -> list[Entry]:
    rows = _rows(lines, header, delimiter, path)
    _, names = next(rows)
    entries = []
    for line, cells in rows:
        if any(cells[len(names) :]):
            message = f"more cells than the header names; quote a cell that holds {delimiter!r}"
            raise DataError.at(path, line, message)
        try:
            if cells != names or len(names) == 1:  # joined exports repeat their header
                entries.append(_entry(cells, columns))
        except ValueError as error:
            raise DataError.at(path, line, str(error)) from None
    return entries


def _title_length(lines: list[str]) -> int:
    """How many lines a credit or a date takes at the top, if an empty line sets it apart."""
    top = [line.strip() for line in lines[:_MOST_TITLE_LINES]]
    end = top.index("") if "" in top else 0
    return end if any(map(_TITLE.search, top[:end])) and any(lines[end:]) else 0


def _read_list(lines: list[str], first: int, path: Path) -> tuple[list[Entry], list[str]]:
    sample = [line for line in lines[first : first + 200] if line.strip()]
    delimiter = "\t"
    if path.suffix.lower() == ".csv":
        delimiter = max(",;\t", key=lambda mark: sum(mark in line for line in sample))
    entries, notices, has_columns = [], [], False
    for _, cells in _rows(lines, first, delimiter, path):
        has_columns = has_columns or any(cells[1:])
        if cells[0]:
            entries.append(Entry(cells[0]))
    remedy = "add a header that names the columns: value, aliases, weight, id"
    if has_columns:
        notices.append(f"only the first column is read; to read others, {remedy}")
    elif len(sample) > 1 and all(map(_TWO_COLUMNS.search, sample)) and delimiter == "\t":
        notices.append(f"each whole line is one entry; if they are columns, use tabs or {remedy}")
    return entries, notices


def parse_thesaurus(raw: bytes, path: Path) -> tuple[list[Entry], list[str]]:
    """A file's entries, and notices of what was not read."""
    lines = decode(raw, path).split("\n")
    if header := _find_header(lines, path):
        first, entries, notices = header[0], _read_table(lines, *header, path), list[str]()
    else:
        first = _title_length(lines)
        entries, notices = _read_list(lines, first, path)
    if title := " ".join(lines[:first]).strip(_DELIMITERS + " "):
        notices.append(f"the title above line {first + 1} is not read: {title:.60}")
    return entries, notices


def _escape(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda match: "\\" + _LETTERS.get(match[0], match[0]), text)


def format_thesaurus(entries: Iterable[Entry]) -> Iterator[str]:
    """The lines of a file that reads back as the same entries."""
    yield "\t".join(Entry._fields) + "\n"
    for value, aliases, weight, id, fuzzy in entries:
        cells = (
            _escape(value),
            "|".join(map(_escape, aliases)),
            "" if weight is None else str(weight),
            _escape(id or ""),
            "" if fuzzy else "no",
        )
        yield "\t".join(cells).rstrip("\t") + "\n"
