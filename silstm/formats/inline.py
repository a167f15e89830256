"""Slots written inside the text, `我想听<song>什话||神话</song>`, and the backslash escapes."""

import re
from collections.abc import Iterable

from silstm.formats.names import decode_name, tag_name
from silstm.types import Slot, Span

_FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet would run a cell that starts so
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r", "<": "\\<", "|": "\\|"}
_ESCAPE_TABLE = str.maketrans(_ESCAPES)
_LETTERS = {"t": "\t", "n": "\n", "r": "\r"}
_needs_escapes = re.compile(r"[\\\t\n\r<|]").search

_ESCAPED = re.compile(r"\\[\\tnr<|]|\A\\[=+@-]")
SLOT_NAME = r"[^\s<>/\\|][^\s<>\\|]*(?<!/)"
_PIECE = re.compile(rf"{_ESCAPED.pattern}|<(/?)({SLOT_NAME})>|\|\|")


class MarkupError(ValueError):
    """Labels that cannot be read. The file's reader adds the place."""


def _escape_inside(text: str) -> str:
    return text.translate(_ESCAPE_TABLE) if _needs_escapes(text) else text


def _defuse(cell: str) -> str:
    return "\\" + cell if cell.startswith(_FORMULA_STARTS) else cell


def _unescaped(match: re.Match[str]) -> str:
    return _LETTERS.get(match[0][1], match[0][1])


def escape(text: str) -> str:
    """Text as one column of a session file."""
    return text if text.isalnum() else _defuse(_escape_inside(text))


def unescape(cell: str) -> str:
    return _ESCAPED.sub(_unescaped, cell) if "\\" in cell else cell


def markup(text: str, slots: Iterable[Slot | Span]) -> str:
    """The escaped text with its slots, which must be in order, marked in it."""
    marked = ""
    done = 0
    for slot in slots:
        heard = text[slot.start : slot.end]
        inside = _escape_inside(heard)
        if slot.value != heard:
            inside += "||" + _escape_inside(slot.value)
        tag = tag_name(slot.name)
        marked += f"{_escape_inside(text[done : slot.start])}<{tag}>{inside}</{tag}>"
        done = slot.end
    return _defuse(marked + _escape_inside(text[done:])) if done else escape(text)


def parse_markup(marked: str) -> tuple[str, tuple[Span, ...]]:
    """The plain text and the spans of a markup cell."""
    if "<" not in marked:
        return unescape(marked), ()
    text = ""
    spans = []
    name = None
    start = done = 0
    end = None  # set once `||` has closed the heard text, and the value has begun
    for piece in _PIECE.finditer(marked):
        text += marked[done : piece.start()]
        done = piece.end()
        closing, tag = piece.groups()
        if tag is None:
            if piece[0] != "||":
                text += _unescaped(piece)
            elif name and end is None:
                end = len(text)
            else:
                text += "||"
        elif not closing:
            if name:
                raise MarkupError(
                    f"<{tag}> opens inside <{name}>; slots cannot overlap, so close </{name}> first"
                )
            name, start, end = tag, len(text), None
        elif tag == name:
            value = text[start if end is None else end :]
            text = text[:end]
            if not value or len(text) == start:
                raise MarkupError(f"<{tag}> is empty; write <{tag}>heard||value</{tag}>")
            spans.append(Span(decode_name(tag), start, len(text), value))
            name = None
        elif name:
            raise MarkupError(f"<{name}> is closed by </{tag}>; write </{name}>")
        else:
            raise MarkupError(f"</{tag}> closes nothing; add <{tag}> before the slot's text")
    if name:
        raise MarkupError(f"<{name}> is never closed; add </{name}>, or write \\< for a plain <")
    return text + marked[done:], tuple(spans)


def split_intents(label: str) -> tuple[str, ...]:
    """The intents of `a#b`."""
    if "#" not in label:
        label = label.strip()
        return (label,) if label else ()
    return tuple(filter(None, map(str.strip, label.split("#"))))
