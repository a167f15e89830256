"""Parses as text. Each turn is written on its own, so that any process can write any turn."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import orjson

from silstm.formats.notes import shortened
from silstm.formats.spans.markup import escape, join_intents, markup
from silstm.formats.spans.notations import UNPARSED
from silstm.types import Intent, Slot, Span, Turn

_TABLE_WIDTHS = (10, 28, 28, 5)
# Control characters would let a turn's text drive the terminal.
_VISIBLE = {code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0))}
_label = lru_cache(maxsize=1024)(join_intents)


class Writer(NamedTuple):
    """A format: its first lines, the line of (session id, turn), and what precedes a new id."""

    header: str
    line: Callable[[str, Turn], str]
    gap: str


def _names(turn: Turn) -> list[str]:
    if turn.error is not None:
        return [UNPARSED]
    return [intent.name for intent in turn.intents if intent.name]


def marked_turn(turn: Turn) -> str:
    """A turn's markup: its slots and, if it has several requests, the stretch of each."""
    if len(turn.intents) == 1:
        return markup(turn.text, turn.slots)
    requests = [intent for intent in turn.intents if intent.name]
    owners = {slot.start: at for at, intent in enumerate(requests) for slot in intent.slots}
    spans = [Span(s.name, s.start, s.end, s.value, s.role, owners.get(s.start)) for s in turn.slots]
    return markup(turn.text, spans, [(intent.start, intent.end) for intent in requests])


def _nlpcc_line(session: str, turn: Turn) -> str:
    text = escape(turn.text)
    marked = marked_turn(turn) if turn.slots or len(turn.intents) > 1 else text
    return f"{escape(session)}\t{text}\t{_label(tuple(_names(turn)))}\t{marked}\n"


def _jsonl_line(session: str, turn: Turn) -> str:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    return orjson.dumps({"session_id": session, **turn.to_dict()}, option=options).decode()


def _slot(slot: Slot) -> str:
    name = f"{slot.name}:{slot.role}" if slot.role else slot.name
    heard = slot.text or slot.value  # a rule's fixed slot has no text
    shown = f"{name}={heard}" + (f"→{slot.value}" if slot.value != heard else "")
    if slot.resolved is None or slot.resolved.value == slot.value:
        return shown
    return (
        f"{shown} ({slot.resolved.value}{' ' + slot.resolved.unit if slot.resolved.unit else ''})"
    )


def _request(request: Intent) -> str:
    """A request's slots, then what they do not show of its arguments."""
    said = {(slot.role or slot.name).partition(".")[0] for slot in request.slots}
    marks = dict.fromkeys(request.carried, " (carried)") | dict.fromkeys(
        request.defaulted, " (default)"
    )
    shown = list(map(_slot, request.slots))
    shown += [
        f"{name}={value}{marks.get(name, '')}"
        for name, value in request.arguments.items()
        if name.partition(".")[0] not in said
    ]
    shown += [f"not {_slot(slot)}" for slot in request.excluded]
    shown += [f"missing {name}" for name in request.missing]
    return "  ".join(shown + [f"invalid {name}" for name in request.invalid])


def describe(turn: Turn) -> tuple[str, str, str]:
    """A turn's intents, confidence and slots, as a person reads them."""
    confidence = "" if turn.error else f"{turn.confidence:.2f}"
    if turn.source == "rule":
        confidence = "rule"
    groups = list(map(_request, turn.intents))
    if sum(len(intent.slots) for intent in turn.intents) != len(turn.slots):
        groups = ["  ".join(map(_slot, turn.slots))]
    slots = "; ".join(group or "(none)" for group in groups) if any(groups) else ""
    return "#".join(_names(turn)) or "(none)", confidence, slots


def _table_row(*cells: str) -> str:
    from rich.cells import cell_len

    shown = [escape(cell).translate(_VISIBLE) for cell in cells]
    # Fixed widths let the rows stream. A long cell pushes the others along and is never cut.
    row, edge = "", 0
    for cell, width in zip(shown, _TABLE_WIDTHS, strict=False):
        row += cell
        edge += width
        row += " " * max(2, edge + 2 - cell_len(row))
        edge += 2
    return (row + shown[-1]).rstrip() + "\n"


def _table_line(session: str, turn: Turn) -> str:
    text = turn.text if turn.error is None else shortened(turn.text)
    return _table_row(session, text, *describe(turn))


def writer(name: str) -> Writer:
    """The writer of `table`, `nlpcc` or `jsonl`."""
    if name == "table":
        return Writer(_table_row("session", "text", "intent", "conf.", "slots"), _table_line, "\n")
    return {"nlpcc": Writer("", _nlpcc_line, "\n"), "jsonl": Writer("", _jsonl_line, "")}[name]
