"""Slots marked inside a text: our markup, Rasa's, and MASSIVE's."""

import re
from typing import Any

import orjson

from silstm.formats.notes import Markup, quoted
from silstm.formats.spans.markup import TAG, Labels, MarkupError, parse_labels, unescape
from silstm.formats.spans.offsets import spans_at
from silstm.types import Span

UNPARSED = "!unparsed"
NONE = "(none)"  # as an intent, out of scope; as a session id, a turn that stands alone

_RASA_ENTITY = re.compile(
    r"\[(?P<text>[^\[\]]+)\]"
    r"(?:[(（](?P<name>[^\s:()（）\[\]]+)(?::(?P<value>[^()]+))?[)）]"
    r"|(?P<json>\{[^{}]*\}|\[\s*\{[^\[\]]*\}\s*\]))"
)
_has_rasa_entity = re.compile(r"\](?:[({]|（[a-z])").search
_MASSIVE_SLOT = re.compile(r"\[([^\s\[\]:]+) : ([^\[\]]+)\]")
_TAG = re.compile(rf"(?<!\\){TAG}")
# In a column that is not declared as markup, these are quoted web pages rather than slots.
_HTML = re.compile("a|b|i|u|p|br|em|strong|div|span|img|svg|iframe|script|h[1-6]", re.IGNORECASE)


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
            raise MarkupError(
                f'{quoted(match["json"])} is not JSON; write {{"entity": "slot"}}'
            ) from None
    text += marked[done:]
    if _has_rasa_entity(text):
        raise MarkupError(
            f"broken or nested entity in {quoted(marked)}; write each as [text](slot)"
        )
    return text, entities


def _massive_labels(marked: str) -> Labels:
    """The labels of `[time : 五点] 叫醒我`."""
    text, *rest = _MASSIVE_SLOT.split(marked)
    spans = []
    for name, heard, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        spans.append(Span(name, len(text), len(text) + len(heard), heard))
        text += heard + after
    return Labels(text, tuple(spans))


def _any_notation(marked: str, text: str | None) -> Labels:
    labels = parse_labels(marked)
    if labels.spans or labels.parts or labels.text == text:
        return labels
    if _has_rasa_entity(labels.text):
        plain, entities = rasa_entities(labels.text)
        return Labels(plain, spans_at(plain, entities))
    return _massive_labels(labels.text)


def _aligned(text: str, labels: Labels) -> Labels:
    """Labels on the text itself, from markup that may space it differently."""
    plain = labels.text
    if plain.strip() in (text.strip(), unescape(text).strip()):
        return labels
    if "".join(plain.split()) != "".join(text.split()):
        raise MarkupError(
            f"the markup reads {quoted(plain)} but the text is {quoted(text)}; make them agree"
        )
    visible = [[at for at, char in enumerate(s) if not char.isspace()] for s in (plain, text)]
    moved = dict(zip(*visible, strict=True))

    def move(start: int, end: int) -> tuple[int, int]:
        if not (places := [moved[at] for at in range(start, end) if at in moved]):
            raise MarkupError(f"a slot of {quoted(plain)} holds only spaces; remove it")
        return places[0], places[-1] + 1

    spans = []
    for span in labels.spans:
        start, end = move(span.start, span.end)
        value = text[start:end] if span.value == plain[span.start : span.end] else span.value
        spans.append(span._replace(start=start, end=end, value=value))
    return Labels(text, tuple(spans), tuple(move(*part) for part in labels.parts))


def has_markup(text: str) -> bool:
    """Whether a cell that is not declared as markup holds some."""
    if _has_rasa_entity(text) or _MASSIVE_SLOT.search(text):
        return True
    return not all(_HTML.fullmatch(match["tag"]) for match in _TAG.finditer(text))


def read_slots(text: str | None, marked: str | None, mode: Markup) -> Labels:
    """A labelled row's text and labels, from its text cell, its markup cell, or both."""
    try:
        if marked is None:
            return _any_notation(text, None) if text and has_markup(text) else Labels(text or "")
        if not marked.strip() or (text and mode is Markup.SKIP):
            return Labels(text or "")
        labels = _any_notation(marked, text)
        if not text or labels.text == text:
            return labels
        # A system that garbles the text around its slots is still scored on their values.
        return labels._replace(text=text) if mode is Markup.LENIENT else _aligned(text, labels)
    except MarkupError:
        if mode is Markup.LENIENT:
            return Labels(text or marked or "")
        raise
