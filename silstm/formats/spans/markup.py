"""Slots written inside the text, `我想听<song>什话||神话</song>`, and the backslash escapes."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from silstm.formats.names import tag_name
from silstm.types import Slot, Span

Part = tuple[int, int]  # a request's stretch of the text

# A spreadsheet would run a cell that starts so, once it has taken off the quotes or the spaces.
_FORMULA_START = r'(?= *["=+@＝＋－＠-])'
_is_formula = re.compile(_FORMULA_START).match
_ESCAPES = {"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r", "<": "\\<", "|": "\\|"}
_ESCAPE_TABLE = str.maketrans(_ESCAPES)
_LETTERS = {"t": "\t", "n": "\n", "r": "\r"}
_needs_escapes = re.compile(r"[\\\t\n\r<|]").search

_ESCAPED = re.compile(rf"\\[\\tnr<|]|\A\\(?:{_FORMULA_START}.|[0-9])")
TAG = (
    r"<(?P<closing>/?)(?P<tag>[^\s<>/\\|][^\s<>\\|]{0,255}(?<!/))"
    r'(?: role="?(?P<role>[^\s<>"]+)"?)?(?: request="?(?P<request>[1-9][0-9]?)"?)?>'
)
_PIECE = re.compile(rf"{_ESCAPED.pattern}|{TAG}|\|\|")
_is_request_tag = re.compile("#[1-9][0-9]?").fullmatch
_INTENT_SEPARATOR = re.compile(r"(?<=[^\\])#(?=\s*[^#\s])")  # not the # of ask_c#


class Labels(NamedTuple):
    """A plain text, its slots, and its requests' stretches where those are marked."""

    text: str
    spans: tuple[Span, ...] = ()
    parts: tuple[Part, ...] = ()


class MarkupError(ValueError):
    """Labels that cannot be read. The file's reader adds the place."""


def _escape_inside(text: str) -> str:
    return text.translate(_ESCAPE_TABLE) if _needs_escapes(text) else text


def _defuse(cell: str) -> str:
    return "\\" + cell if _is_formula(cell) else cell


def _unescaped(match: re.Match[str]) -> str:
    return _LETTERS.get(match[0][1], match[0][1])


def escape(text: str) -> str:
    """Text as one column of a session file."""
    return text if text.isalnum() else _defuse(_escape_inside(text))


def unescape(cell: str) -> str:
    return _ESCAPED.sub(_unescaped, cell) if "\\" in cell else cell


def _marked_slots(text: str, slots: Iterable[Slot | Span], part: Part, request: int | None) -> str:
    marked = ""
    done, end = part
    for slot in sorted(slots, key=lambda slot: (slot.start, slot.end)):
        heard = text[slot.start : slot.end]
        inside = _escape_inside(heard)
        if slot.value != heard:
            inside += "||" + _escape_inside(slot.value)
        opening = tag = tag_name(slot.name)
        if slot.role:
            opening += f" role={tag_name(slot.role)}"
        if isinstance(slot, Span) and slot.request is not None and slot.request != request:
            opening += f" request={slot.request + 1}"
        marked += f"{_escape_inside(text[done : slot.start])}<{opening}>{inside}</{tag}>"
        done = slot.end
    return marked + _escape_inside(text[done:end])


def markup(text: str, slots: Iterable[Slot | Span], parts: Sequence[Part] = ()) -> str:
    """The escaped text with its slots marked in it.

    `parts` are marked too if there are several, in order, and none of them cuts a slot.
    """
    if len(parts) < 2:
        return _defuse(_marked_slots(text, slots, (0, len(text)), None))
    slots = list(slots)
    edges = [0, *(edge for part in parts for edge in part), len(text)]
    if not _can_nest(slots, parts, edges):
        return markup(text, slots)
    marked = ""
    for index, (start, end) in enumerate(pairwise(edges)):  # a gap, a request, a gap...
        request = index // 2 if index % 2 else None
        own = [slot for slot in slots if start <= slot.start < end]
        piece = _marked_slots(text, own, (start, end), request)
        marked += piece if request is None else f"<#{request + 1}>{piece}</#{request + 1}>"
    return _defuse(marked)


def _can_nest(slots: Sequence[Slot | Span], parts: Sequence[Part], edges: list[int]) -> bool:
    if edges != sorted(edges) or any(start == end for start, end in parts):
        return False
    return not any(slot.start < edge < slot.end for slot in slots for edge in edges)


@dataclass
class _Parser:
    text: str = ""
    spans: list[Span] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    slot: re.Match[str] | None = None  # the open slot's tag
    slot_start: int = 0
    heard_end: int | None = None  # set once `||` has closed the heard text
    part_start: int | None = None

    def take(self, piece: re.Match[str]) -> None:
        tag = piece["tag"]
        if piece[0] == "||" and self.slot and self.heard_end is None:
            self.heard_end = len(self.text)
        elif tag is None:
            self.text += "||" if piece[0] == "||" else _unescaped(piece)
        elif self.slot:
            self._close_slot(self.slot, piece)
        elif _is_request_tag(tag):
            self._take_request_tag(piece[0])
        elif piece["closing"]:
            raise MarkupError(f"</{tag}> closes nothing; add <{tag}> before the slot's text")
        else:
            self.slot, self.slot_start, self.heard_end = piece, len(self.text), None

    def _close_slot(self, opening: re.Match[str], piece: re.Match[str]) -> None:
        name, tag = opening["tag"], piece["tag"]
        if not piece["closing"]:
            raise MarkupError(
                f"<{tag}> opens inside <{name}>; slots cannot overlap, so close </{name}> first"
            )
        if tag != name:
            raise MarkupError(f"<{name}> is closed by </{tag}>; write </{name}>")
        value = self.text[self.slot_start if self.heard_end is None else self.heard_end :]
        self.text = self.text[: self.heard_end]
        if not value:  # a rule's fixed slot has a value and no text
            raise MarkupError(f"<{tag}> is empty; write <{tag}>heard||value</{tag}>")
        request = None if self.part_start is None else len(self.parts)
        if opening["request"]:
            request = int(opening["request"]) - 1
        role = opening["role"] and unquote(opening["role"])
        end = len(self.text)
        self.spans.append(Span(unquote(name), self.slot_start, end, value, role, request))
        self.slot = None

    def _take_request_tag(self, written: str) -> None:
        expected = f"<{'' if self.part_start is None else '/'}#{len(self.parts) + 1}>"
        if written != expected:
            raise MarkupError(f"{written} is out of order; write {expected} before it")
        if self.part_start is None:
            self.part_start = len(self.text)
        else:
            self.parts.append((self.part_start, len(self.text)))
            self.part_start = None


def parse_labels(marked: str) -> Labels:
    """The plain text, the spans and the requests' stretches of a markup cell."""
    if "<" not in marked:
        return Labels(unescape(marked))
    parser = _Parser()
    done = 0
    for piece in _PIECE.finditer(marked):
        parser.text += marked[done : piece.start()]
        done = piece.end()
        parser.take(piece)
    if parser.slot or parser.part_start is not None:
        name = parser.slot["tag"] if parser.slot else f"#{len(parser.parts) + 1}"
        raise MarkupError(f"<{name}> is never closed; add </{name}>, or write \\< for a plain <")
    return Labels(parser.text + marked[done:], tuple(parser.spans), tuple(parser.parts))


def split_intents(label: str) -> tuple[str, ...]:
    """The intents of `a#b`, one for each request."""
    if "#" not in label:
        label = label.strip()
        return (label,) if label else ()
    names = (name.strip().replace("\\#", "#") for name in _INTENT_SEPARATOR.split(label))
    return tuple(filter(None, names))


def join_intents(names: Iterable[str]) -> str:
    """Intents as one column of a session file."""
    return _defuse("#".join(re.sub("#(?=.)", r"\\#", _escape_inside(name)) for name in names))
