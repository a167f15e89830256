"""Examples from the rows of a table, whichever file it came from."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile

from silstm.errors import DataError
from silstm.formats.columns import Layout, Row
from silstm.formats.inline import MarkupError, split_intents, unescape
from silstm.formats.labels import UNPARSED, Markup, read_slots
from silstm.types import Example

# A reader yields None for a blank line, which ends a session that has no id.
Items = Iterator[Example | None]

_ABSENT = sys.maxsize  # the position of a column that the table lacks
log = logging.getLogger("silstm")


def _is_labelled(head: Sequence[Row], layout: Layout) -> bool:
    """Whether an empty intent cell means "no intent", rather than a column yet to be filled."""
    places = [layout.columns.get(role, _ABSENT) for role in ("intent", "markup")]
    body = [cells for line, cells in head if line > layout.after]
    return any(at < len(cells) and cells[at].strip() for cells in body for at in places)


def read_rows(
    rows: Iterable[Row],
    head: Sequence[Row],
    layout: Layout,
    path: str,
    mode: Markup,
    *,
    escaped: bool = False,
) -> Items:
    """The turns of a table whose first rows are `head`. `escaped` cells hold backslash escapes."""
    at_session, at_text, at_intent, at_markup = (
        layout.columns.get(role, _ABSENT) for role in ("session", "text", "intent", "markup")
    )
    at_turn = at_markup if at_text == _ABSENT else at_text
    labelled, header, limit = _is_labelled(head, layout), layout.header, layout.width
    above = None
    warned = False
    for line, cells in dropwhile(lambda row: row[0] <= layout.after, rows):
        width = len(cells)
        if width <= at_turn or not cells[at_turn].strip():
            if not "".join(cells).strip():
                above = None
                yield None
                continue
            if width == 1 and cells[0].startswith("#"):
                continue
            if width <= at_turn:
                message = f"{cells[0]!r} has no text column; separate the columns as in other lines"
                raise DataError.at(path, line, message)
        if width > limit and "".join(cells[limit:]).strip():
            remedy = "write a tab in the text as \\t" if escaped else "put the text in quotes"
            message = f"{width} columns where {limit} are expected; {remedy}, or name each column"
            raise DataError.at(path, line, message + " in a header")
        if cells == header:  # files joined end to end repeat it
            continue

        session = cells[at_session].strip() if at_session < width else None
        if session == "":  # merged cells give the id in the first row only
            if above and not warned:
                log.warning("%s, line %d: a row with no id continues the session above", path, line)
                warned = True
            session = above or f"line-{line}"
        above = session
        text = cells[at_text] if at_text < width else None
        marked = cells[at_markup] if at_markup < width else None
        label = cells[at_intent] if at_intent < width else None
        if escaped:
            session = session and unescape(session)
            text = text and unescape(text)
            label = label and unescape(label)
        if not label and not marked and not labelled:
            yield Example(text or "", None, (), session, path, line)
        else:
            yield labelled_example(text, label, marked, session, path, line, mode)


def labelled_example(
    text: str | None,
    label: str | None,
    marked: str | None,
    session: str | None,
    path: str,
    line: int,
    mode: Markup,
) -> Example:
    """The example of one row. A cell is None where the row has no such column."""
    if label == UNPARSED:
        return Example(text or "", () if mode is Markup.LENIENT else None, (), session, path, line)
    try:
        plain, spans = read_slots(text, marked, mode)
    except MarkupError as error:
        raise DataError.at(path, line, str(error)) from None
    return Example(
        plain, None if label is None else split_intents(label), spans, session, path, line
    )
