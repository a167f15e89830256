"""The text of one thesaurus file: a plain list, or a table with a header."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from math import inf, isclose
from pathlib import Path

from silstm.errors import DataError
from silstm.files import decode, is_ours
from silstm.formats.notes import quoted
from silstm.formats.tabular.tables import SEPARATORS, Columns, Row, bare_name, split_rows
from silstm.types import Entry

_COLUMNS = Columns(
    value="value values name 名称 名稱 标准名 标准名称 标准值 姓名 歌名 歌曲名 歌曲名称 地名 词条",
    aliases="aliases alias synonyms synonym nickname 别名 別名 别称 同义词 昵称",
    weight="weight 权重 權重",
    id="id code adcode 编号 編號 编码 代码",
    fuzzy="fuzzy",
)
_NAMES = ", ".join(Entry._fields)
_BOOLEANS = {
    "": True,
    "yes": True,
    "true": True,
    "1": True,
    "no": False,
    "false": False,
    "0": False,
}
_TOTALS = {"total", "sum", "合计", "总计"}
_FENCE = re.compile(r"^```\w*$", re.MULTILINE)  # around a list that was copied from a chat
_MOST_TITLE_LINES = 10
_TITLE = re.compile(r"^#\s|^by\W|://|©|\d{4}[-./年]\d\d?[-./月]\d", re.IGNORECASE)
_TWO_COLUMNS = re.compile(r".[,;，]|\S +\d+( [a-z]+)?$")
_ESCAPED = re.compile(r'\\([\\tnr|"=+@-])')
_ESCAPED_IN_ALIAS = re.compile(r'\\([\\tnr|"=+@｜、,，;；-])')
_NEEDS_ESCAPE = re.compile(r'[\\\t\n\r|]|^["=+@-]')
_NEEDS_ESCAPE_IN_ALIAS = re.compile(rf"{_NEEDS_ESCAPE.pattern}|[｜、,，;；]")
_BETWEEN_BARS = re.compile(r"(?:\\.|[^|])+")
_BETWEEN_WIDE_BARS = re.compile(r"(?:\\.|[^|｜、])+")
_BETWEEN_ANY = re.compile(r"(?:\\.|[^|｜、,，;；])+")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}
_LETTERS = {control: letter for letter, control in _CONTROLS.items()}


def _rows(lines: list[str], first: int, delimiter: str, path: Path) -> Iterator[Row]:
    """The line number and cells of each row from `first` on that is not empty."""
    rest = (line + "\n" for line in islice(lines, first, None))
    for line, row in split_rows(rest, delimiter, str(path), first=first + 1):
        if any(cells := [cell.strip() for cell in row]):
            yield line, cells


def _named_columns(names: list[str], path: Path) -> dict[str, int]:
    """The place of each column. In song.csv, `song` and `song_id` name the value and its id."""
    slot = bare_name(path.name.partition(".")[0])
    own = {slot: "value", f"{slot}name": "value", f"{slot}id": "id", f"{slot}code": "id"}
    found = {own[bare]: at for at, name in enumerate(names) if (bare := bare_name(name)) in own}
    return (found if slot.isascii() and slot else {}) | _COLUMNS.find(names)


def _find_header(lines: list[str], path: Path) -> tuple[int, str] | None:
    """The header's line and its delimiter."""
    headers = []
    for number, line in enumerate(lines[:_MOST_TITLE_LINES]):
        is_first = not "".join(lines[:number]).strip()
        for delimiter in SEPARATORS:
            cells = line.split(delimiter)
            columns = _named_columns(cells, path)
            # Further down a plain list, "Name" is an entry like any other.
            if "value" in columns and len(cells) > 1:
                headers.append((len(columns), number, delimiter))
            elif is_first and line.strip().strip('"').lower() == "value":
                return number, "," if path.suffix.lower() == ".csv" else "\t"
            elif is_first and len(columns) > 1:
                raise DataError.at(path, number + 1, "name the column of entries `value`")
    return max(headers, key=lambda header: header[0])[1:] if headers else None


def _unescape(cell: str, escaped: re.Pattern[str] = _ESCAPED) -> str:
    return escaped.sub(lambda match: _CONTROLS.get(match[1], match[1]), cell)


def _aliases(cell: str, *, bars_only: bool) -> tuple[str, ...]:
    # Beside a bar, a comma is a part of a name, as in "Hello, Goodbye|再见".
    alias = _BETWEEN_WIDE_BARS if "|" in cell or "｜" in cell else _BETWEEN_ANY
    names = map(str.strip, (_BETWEEN_BARS if bars_only else alias).findall(cell))
    return tuple(_unescape(name, _ESCAPED_IN_ALIAS) for name in names if name)


def _entry(cells: list[str], columns: dict[str, int], *, bars_only: bool) -> Entry:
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
            f"the weight {quoted(weight)} is not a number from 0 up; write it as 1200 or 0.5"
        )
    if fuzzy.lower() not in _BOOLEANS:
        raise ValueError(f"fuzzy is {quoted(fuzzy)}; write yes or no")
    names = _aliases(aliases, bars_only=bars_only) if aliases else ()
    return Entry(_unescape(value), names, number, _unescape(id) or None, _BOOLEANS[fuzzy.lower()])


def _read_table(
    lines: list[str], header: int, delimiter: str, path: Path
) -> tuple[list[Entry], list[str]]:
    rows = _rows(lines, header, delimiter, path)
    _, names = next(rows)
    columns, known = _named_columns(names, path), set(names)
    if "value" not in columns:
        raise DataError.at(path, header + 1, "name the column of entries `value`")
    unread = [name for at, name in enumerate(names) if name and at not in columns.values()]
    bars_only = is_ours(path)  # an older model's lists escape no other separator
    entries = []
    for line, cells in rows:
        if any(cells[len(names) :]):
            message = f"more cells than the header names; quote a cell that holds {delimiter!r}"
            raise DataError.at(path, line, message)
        if cells[0] in known and set(cells) == known:  # joined exports repeat their header
            columns = _named_columns(cells, path)
            continue
        try:
            entries.append(_entry(cells, columns, bars_only=bars_only))
        except ValueError as error:
            raise DataError.at(path, line, str(error)) from None
    notices = []
    if unread:
        notices.append(f"not reading the columns {', '.join(unread):.200}; only {_NAMES}")
    if _ends_with_total(entries):
        notices.append(f"the last row, {entries.pop().value}, is a total and is not read")
    return entries, notices


def _ends_with_total(entries: list[Entry]) -> bool:
    if len(entries) < 2 or entries[-1].value.lower() not in _TOTALS:
        return False
    return isclose(entries[-1].weight or -1, sum(entry.weight or 0 for entry in entries[:-1]))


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
    if entries and "value" in _named_columns([heading := entries[0].value], path):
        entries = [entry for entry in entries if entry.value != heading]
        notices.append(f"{quoted(heading)} is read as a header, not as an entry")
    remedy = f"add a header that names the columns: {_NAMES}"
    if has_columns:
        notices.append(f"only the first column is read; to read others, {remedy}")
    elif len(sample) > 1 and all(map(_TWO_COLUMNS.search, sample)) and delimiter == "\t":
        notices.append(f"each whole line is one entry; if they are columns, use tabs or {remedy}")
    return entries, notices


def parse_thesaurus(raw: bytes, path: Path) -> tuple[list[Entry], list[str]]:
    """A file's entries, and notices of what was not read."""
    lines = _FENCE.sub("", decode(raw, path)).split("\n")
    if header := _find_header(lines, path):
        first = header[0]
        entries, notices = _read_table(lines, *header, path)
    else:
        first = _title_length(lines)
        entries, notices = _read_list(lines, first, path)
    if title := " ".join(lines[:first]).strip(SEPARATORS + " "):
        notices.append(f"the title above line {first + 1} is not read: {title:.60}")
    if not entries and not is_ours(path):
        notices.append("holds no entries")
    return entries, notices


def _escape(text: str, needs_escape: re.Pattern[str] = _NEEDS_ESCAPE) -> str:
    return needs_escape.sub(lambda match: "\\" + _LETTERS.get(match[0], match[0]), text)


def format_thesaurus(entries: Iterable[Entry]) -> Iterator[str]:
    """The lines of a file that reads back as the same entries."""
    yield "\t".join(Entry._fields) + "\n"
    for value, aliases, weight, id, fuzzy in entries:
        cells = (
            _escape(value),
            "|".join(_escape(alias, _NEEDS_ESCAPE_IN_ALIAS) for alias in aliases),
            "" if weight is None else str(weight),
            _escape(id or ""),
            "" if fuzzy else "no",
        )
        yield "\t".join(cells).rstrip("\t") + "\n"
