"""Examples from the rows of a table, whichever file it came from."""

import logging
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import dropwhile

from silstm.errors import DataError
from silstm.formats.fields import LABEL_FIELDS, TEXT_NAMES, TURN_FIELDS, roles
from silstm.formats.notes import Notes, quoted
from silstm.formats.records import Items, Record, read_record
from silstm.formats.spans.markup import unescape
from silstm.formats.tabular.columns import ABSENT, Layout, header_layout
from silstm.formats.tabular.sheets import HINT_COLUMNS
from silstm.formats.tabular.tables import Row
from silstm.types import Example

_NARROW_DIGITS = str.maketrans("０１２３４５６７８９", "0123456789")  # as an input method types ids

log = logging.getLogger("silstm")


def _is_labelled(head: Sequence[Row], layout: Layout) -> bool:
    """Whether an empty intent cell means "no intent", rather than a column yet to be filled."""
    places = [layout.columns.get(role, ABSENT) for role in LABEL_FIELDS]
    body = [cells for line, cells in head if line > layout.after]
    return any(at < len(cells) and cells[at].strip() for cells in body for at in places)


def _is_header(cells: list[str], layout: Layout) -> bool:
    """Whether a row is the header of another file that was joined to this one."""
    if cells == layout.header:
        return True
    names = [cell.strip() for cell in cells if cell.strip()]
    if layout.header and sorted(names) == sorted(filter(None, map(str.strip, layout.header))):
        return True
    return 1 < len(names) == len(roles(names)) and all(map(str.isascii, names))


def read_rows(
    rows: Iterable[Row], head: Sequence[Row], layout: Layout, notes: Notes, *, escaped: bool = False
) -> Items:
    """The turns of a table whose first rows are `head`. `escaped` cells hold backslash escapes."""
    labelled = _is_labelled(head, layout)
    rest = dropwhile(lambda row: row[0] <= layout.after, rows)
    current: Layout | None = layout
    while current:
        current = yield from _section(rest, current, notes, labelled=labelled, escaped=escaped)


def _section(
    rows: Iterator[Row], layout: Layout, notes: Notes, *, labelled: bool, escaped: bool
) -> Generator[Example | None, None, Layout | None]:
    """Yield the turns up to the next header, and return that header's layout."""
    path, columns, limit = notes.path, layout.columns, layout.width
    at_session, at_text = columns.get("session", ABSENT), columns.get("text", ABSENT)
    at_turn = next(columns[role] for role in TURN_FIELDS if role in columns)
    at_labels = [(role, at) for role, at in columns.items() if role not in ("session", "text")]
    first_label = min((at for _, at in at_labels), default=ABSENT)
    labelled = labelled or at_text == ABSENT
    names = {role: layout.header[at] for role, at in columns.items()} if layout.header else {}
    intent_field = "intent" if "intent" in columns else "label"
    header_names = TEXT_NAMES | set(layout.header or ())
    escaped = escaped or not header_names.isdisjoint(HINT_COLUMNS)
    above = None
    warned = False
    for line, cells in rows:
        if not header_names.isdisjoint(cells) and any(cells) and _is_header(cells, layout):
            if cells == layout.header:
                continue
            return header_layout(line, cells, notes)
        width = len(cells)
        if width <= at_turn or not cells[at_turn].strip():
            if not "".join(cells).strip():
                above = None
                yield None
                continue
            if width == 1 and cells[0].startswith("#"):
                continue
            if width <= at_turn:
                message = f"{quoted(cells[0])} has no text column; separate it as in other lines"
                raise DataError.at(path, line, message)
        if width > limit and "".join(cells[limit:]).strip():
            remedy = "write a tab in the text as \\t" if escaped else "put the text in quotes"
            message = f"{width} columns where {limit} are expected; {remedy}, or name each column"
            raise DataError.at(path, line, message + " in a header")

        session = cells[at_session].strip() if at_session < width else None
        if session == "":  # merged cells give the id in the first row only
            if above and not warned:
                log.warning("%s, line %d: a row with no id continues the session above", path, line)
                warned = True
            session = above or f"line-{line}"
        elif session and not session.isascii():
            session = session.translate(_NARROW_DIGITS)
        above = session
        text = cells[at_text] if at_text < width else None
        if escaped:
            session = session and unescape(session)
            text = text and unescape(text)
        if first_label < width and (
            labelled or any(cells[at] for f, at in at_labels if at < width and f in LABEL_FIELDS)
        ):
            record: Record = {role: cells[at] for role, at in at_labels if at < width}
            if "checked" in columns:
                record.setdefault("checked", "")
            if escaped and intent_field in record:
                record[intent_field] = unescape(record[intent_field])
            record["text"], record["session"] = text, session
            yield from read_record(record, line, notes, names)
        else:
            yield Example(text or "", None, (), session, path, line)
    return None
