"""The table reader that session files and thesauri share: rows of cells, and columns by name."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from silstm.errors import DataError

Row = tuple[int, list[str]]  # a line number and the cells

SEPARATORS = "\t,;|，；"
_is_quoted = re.compile(r' *"((?:[^"]|"")*)" *').fullmatch
_opens_quote = re.compile(r'\t"[^"\t]*$').search
_has_quoted_tab = re.compile(r'(^|\t)"[^"\t]+\t[^"\t]*[^"\t\\]"(\t|$)').search
_closes_quote = re.compile(r'[^"\t]*"(\t|$)').match


def bare_name(name: str) -> str:
    """A column's name without its case, spaces, punctuation and any remark in brackets."""
    before_remark = unicodedata.normalize("NFKC", name[:80]).lower().partition("(")[0]
    return "".join(filter(str.isalnum, before_remark))


class Columns:
    """The spellings of each column of a kind of table. Of two in a header, the earlier wins."""

    def __init__(self, **spellings: str) -> None:
        self._known = {
            bare_name(spelling): (column, rank)
            for column, listed in spellings.items()
            for rank, spelling in enumerate(listed.split())
        }

    def find(self, names: Sequence[str]) -> dict[str, int]:
        """The position of each column that is named."""
        found = [
            (*hit, at) for at, name in enumerate(names) if (hit := self._known.get(bare_name(name)))
        ]
        return {column: at for column, _, at in sorted(found, reverse=True)}


def filled(cells: list[str]) -> int:
    """The number of cells up to the last that holds anything."""
    return max((count for count, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _unquoted(cell: str) -> str:
    return match[1].replace('""', '"') if (match := _is_quoted(cell)) else cell


def _tab_rows(lines: Iterable[str], path: str, first: int, *, quotes: bool) -> Iterator[Row]:
    # A quote never runs past its cell here, so a stray one cannot swallow the lines after it.
    opened = -1
    for number, line in enumerate(lines, first):
        cells = line.rstrip("\n").split("\t")
        if '"' in line:
            if opened == number - 1 and _closes_quote(line):
                message = "a quoted cell runs over two lines; write a line end in the text as \\n"
                raise DataError.at(path, opened, message)
            if _has_quoted_tab(line):
                raise DataError.at(path, number, "a quoted cell holds a tab; write it as \\t")
            opened = number if _opens_quote(line) else -1
            cells = list(map(_unquoted, cells)) if quotes else cells
        yield number, cells


def _csv_rows(
    lines: Iterable[str], separator: str, path: str, first: int, *, strict: bool
) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = first
    try:
        for cells in reader:
            yield number, cells
            number = first + reader.line_num
    except csv.Error as error:
        message = (
            f"broken quoting or an overlong cell ({error}); "
            'put the whole cell in quotes, and double a " inside'
        )
        raise DataError.at(path, number, message) from None


def split_rows(
    lines: Iterable[str],
    separator: str,
    path: str,
    *,
    first: int = 1,
    quotes: bool = True,
    strict: bool = True,
) -> Iterator[Row]:
    """The rows of lines that are numbered from `first`.

    Without `quotes`, a quote between tabs is text. Without `strict`, the lines may end in mid-cell.
    """
    if separator == "\t":
        return _tab_rows(lines, path, first, quotes=quotes)
    return _csv_rows(lines, separator, path, first, strict=strict)
