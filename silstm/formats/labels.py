"""The ways in which users give a turn's slots: our markup, Rasa's, and lists of offsets."""

import re
from enum import Enum, auto
from itertools import pairwise
from typing import Any

import orjson

from silstm.formats.inline import SLOT_NAME, MarkupError, parse_markup, unescape
from silstm.types import Span

Labelled = tuple[str, tuple[Span, ...]]
UNPARSED = "!unparsed"

_RASA_ENTITY = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    r"(?:[(（](?P<name>[^\s:()（）\[\]]+)(?::(?P<value>[^()]+))?[)）]"
    r"|(?P<json>\{[^{}]*\}|\[\s*\{[^\[\]]*\}\s*\]))"
)
_has_rasa_entity = re.compile(r"\](?:[({]|（[a-z])").search
_TAG = re.compile(rf"(?<!\\)</?({SLOT_NAME})>")
# In a column that is not declared as markup, these are quoted web pages rather than slots.
_HTML = re.compile("a|b|i|u|p|br|em|strong|div|span|img|svg|iframe|script|h[1-6]", re.IGNORECASE)


class Markup(Enum):
    """What a reader does with a markup column."""

    STRICT = auto()
    LENIENT = auto()  # malformed markup counts as no slots
    SKIP = auto()


def spans_at(text: str, entities: Any) -> tuple[Span, ...]:
    """The spans of JSON objects with a `name` or `entity`, `start`, `end` and optional `value`."""
    spans = []
    for entity in entities if isinstance(entities, list) else [entities]:
        fields = entity if isinstance(entity, dict) else {}
        name = fields.get("entity") or fields.get("name") or fields.get("label")
        start, end, value = fields.get("start"), fields.get("end"), fields.get("value")
        if not (isinstance(name, str) and isinstance(start, int) and isinstance(end, int)):
            raise MarkupError(f"{entity!r} is not a slot; give it an entity, a start and an end")
        if not (name := name.strip()):
            raise MarkupError(f"a slot of {text!r} has no name; give it one")
        if not 0 <= start < end <= len(text):
            raise MarkupError(
                f"{name} runs from {start} to {end}, outside {text!r}; fix the offsets"
            )
        spans.append(Span(name, start, end, text[start:end] if value in (None, "") else str(value)))
    spans.sort(key=lambda span: span.start)
    for left, right in pairwise(spans):
        if right.start < left.end:
            raise MarkupError(f"{left.name} and {right.name} overlap in {text!r}; keep one of them")
    return tuple(spans)


def rasa_entities(marked: str) -> tuple[str, list[Any]]:
    """The plain text of `关[灯](device)`, and its entities as Rasa's JSON has them."""
    text = ""
    entities = []
    done = 0
    for match in _RASA_ENTITY.finditer(marked):
        text += marked[done : match.start()]
        done = match.end()
        place = {"start": len(text), "end": len(text) + len(match["text"])}
        text += match["text"]
        try:
            given = orjson.loads(match["json"]) if match["json"] else match.groupdict()
            entities += [fields | place for fields in (given if type(given) is list else [given])]
        except (orjson.JSONDecodeError, TypeError):
            raise MarkupError(f'{match["json"]} is not JSON; write {{"entity": "slot"}}') from None
    text += marked[done:]
    if _has_rasa_entity(text):
        raise MarkupError(f"broken or nested entity in {marked!r}; write each as [text](slot)")
    return text, entities


def _either_notation(marked: str, text: str | None) -> Labelled:
    plain, spans = parse_markup(marked)
    if not spans and plain != text and _has_rasa_entity(plain):
        plain, entities = rasa_entities(plain)
        return plain, spans_at(plain, entities)
    return plain, spans


def _aligned(text: str, plain: str, spans: tuple[Span, ...]) -> Labelled:
    if plain.strip() not in (text.strip(), unescape(text).strip()):
        raise MarkupError(f"the markup reads {plain!r} but the text is {text!r}; make them agree")
    return plain, spans


def read_slots(text: str | None, marked: str | None, mode: Markup) -> Labelled:
    """A labelled row's text and spans, from its text cell, its markup cell, or both."""
    try:
        if marked is None:
            text = text or ""
            if _has_rasa_entity(text) or not all(map(_HTML.fullmatch, _TAG.findall(text))):
                return _either_notation(text, None)
            return text, ()
        if not marked.strip() or (text and mode is Markup.SKIP):
            return text or "", ()
        plain, spans = _either_notation(marked, text)
        if not text or plain == text:
            return plain, spans
        # A system that garbles the text around its slots is still scored on their values.
        return (text, spans) if mode is Markup.LENIENT else _aligned(text, plain, spans)
    except MarkupError:
        if mode is Markup.LENIENT:
            return text or marked or "", ()
        raise
