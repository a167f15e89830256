"""An example from a record's fields, whether they were the cells of a row or keys of an object."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import orjson

from silstm.errors import DataError
from silstm.formats.calls import read_call, values, without_blanks
from silstm.formats.fields import LOOSE_FIELDS
from silstm.formats.notes import Markup, Notes, quoted
from silstm.formats.spans.bio import is_tag, join_tokens, tagged_labels
from silstm.formats.spans.locating import locate
from silstm.formats.spans.markup import Labels, MarkupError, split_intents
from silstm.formats.spans.notations import NONE, UNPARSED, has_markup, read_slots
from silstm.formats.spans.offsets import Given, given_slots, placed_spans
from silstm.types import Arguments, Example, Intent

Record = dict[str, Any]  # by the fields of `fields.py`
Items = Iterator[Example | None]  # None is a blank line, which may end a session that has no id

_MOST_REQUESTS = 32
_MOST_SLOTS = 256
_REQUEST_KEYS = {"intent", "entities", *Intent(None, 0.0).to_dict()}
_PAIR = re.compile(r"([^=:：]+)[=:：](.+)")
_NO = ("", "none", "false", "no", "n", "0", "否")
_PLAIN_FIELDS = {"session", "text", "intent", "markup"}


def _as_data(cell: Any) -> Any:
    """The list or object that a cell spells, in JSON or as pandas writes it."""
    if isinstance(cell, str) and cell.lstrip()[:1] in ("[", "{"):
        try:
            cell = orjson.loads(cell)
        except orjson.JSONDecodeError:
            with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
                cell = ast.literal_eval(cell.strip())
    is_choices = isinstance(cell, dict) and isinstance(cell.get("choices"), list)  # Label Studio's
    return cell["choices"] if is_choices else cell


def _is_yes(mark: Any) -> bool:
    return str(mark).strip().lower() not in _NO


def _as_tags(value: Any) -> list[str] | None:
    """The value's tags, if it is mostly tags."""
    tags = re.split(r"[\s,，]+", value.strip()) if isinstance(value, str) else value
    if not isinstance(tags, list) or not all(isinstance(tag, str) for tag in tags):
        return None
    return tags if sum(bool(is_tag(tag)) for tag in tags) * 2 > len(tags) else None


def _holds_slots(value: Any, *, beside_intent: bool) -> bool:
    if tags := _as_tags(value):
        return beside_intent or len(tags) > 1  # S_play alone is an intent
    if isinstance(value, dict):
        return "name" not in value
    first = value[0] if isinstance(value, list) and value else None
    return isinstance(first, list | tuple) or (isinstance(first, dict) and len(first) > 2)


def _is_markup(slots: Any, text: Any) -> bool:
    if not isinstance(slots, str) or _as_tags(slots):
        return False
    return not text or slots == text or has_markup(slots) or not _PAIR.match(slots)


def _is_plain(record: Record) -> bool:
    """Whether a record has only a session file's columns, which need no sorting out."""
    intent = record.get("intent", "")
    is_named = isinstance(intent, str) and not intent.startswith(("[", "{"))
    return is_named and record.keys() <= _PLAIN_FIELDS and not isinstance(record.get("text"), list)


def _sorted_out(record: Record, notes: Notes, names: Mapping[str, str]) -> Record:
    """The record with each field that has a loose name moved to where its value belongs."""
    record = {
        key: value if key in ("text", "markup") else _as_data(value)
        for key, value in record.items()
    }
    if (calls := record.pop("calls", None)) is not None:
        listed = calls if isinstance(calls, list) else [calls] if calls else []
        record["requests"] = calls = list(map(read_call, listed))
        if not all("arguments" in call for call in calls):
            record["names_only"] = True
    requests = record.get("requests")
    if "requests" in record and not (
        isinstance(requests, list) and all(isinstance(r, dict) for r in requests)
    ):
        record["intent"] = record.pop("requests") or record.get("intent")
    for field in LOOSE_FIELDS:
        if field not in record:
            continue
        value = record.pop(field)
        has_intent = "intent" in record or "requests" in record
        if _holds_slots(value, beside_intent=has_intent) and not record.get("slots"):
            record["slots"] = value
        elif not has_intent and field != "tags":
            record["intent"] = value
        elif value:
            notes.unread([names.get(field, field)])
    if isinstance(record.get("text"), list):
        record["tokens"] = record.pop("text")
    if isinstance(tokens := record.get("tokens"), str):
        record["tokens"] = tokens.split()
    elif tokens is not None:
        if not isinstance(tokens, list):
            raise MarkupError(f"{quoted(tokens)} are not tokens; give a list of words")
        # Prodigy gives each token as an object.
        record["tokens"] = [_words(t.get("text") if isinstance(t, dict) else t) for t in tokens]
    if not record.get("markup") and _is_markup(record.get("slots"), record.get("text")):
        record["markup"] = record.pop("slots")
    return record


def _words(value: Any) -> str:
    if isinstance(value, list | dict):
        raise MarkupError(f"{quoted(value)} is not a text; give a string")
    return "" if value is None else str(value)


def _intents(given: Any) -> tuple[str, ...]:
    """The intents of `"a#b"`, `["a", "b"]`, `{"name": "a"}` or spaCy's `{"a": 1, "b": 0}`."""
    if isinstance(given, dict) and "name" not in given:
        return tuple(name for name, score in given.items() if score == 1)
    if not isinstance(given, list | dict):
        return split_intents(_words(given))
    items = given if isinstance(given, list) else [given]
    names = (
        item.get("name", item.get("intent")) if isinstance(item, dict) else item for item in items
    )
    return tuple(filter(None, (_words(name).strip() for name in names)))


def _located(
    text: str, requests: list[list[Given]], line: int, notes: Notes | None
) -> tuple[list[int], Labels]:
    wanted = [[w for slot in slots if (w := slot.wanted(text)).heard] for slots in requests]
    count = sum(map(len, wanted))
    if len(wanted) > _MOST_REQUESTS or count > _MOST_SLOTS:
        raise MarkupError(f"over {_MOST_REQUESTS} requests or {_MOST_SLOTS} slots; split the turn")
    order, spans = locate(text, wanted)
    if notes:
        notes.count("a slot's value is not in the text, and is left out", line, count - len(spans))
    return order, Labels(text, spans)


def _slot_labels(text: str | None, record: Record, line: int, notes: Notes) -> Labels:
    """The labels of a `slots` field, in whichever form it has."""
    slots, tokens = record["slots"], record.get("tokens")
    if tags := _as_tags(slots):
        return tagged_labels(text, tokens, tags)
    text = text if text is not None else join_tokens(tokens or [])
    if isinstance(slots, list) and all(isinstance(tag, int) for tag in slots):
        raise MarkupError("the tags are numbers; write their names, such as O and B-device")
    if isinstance(slots, str):  # device=灯; room=客厅
        pairs = (
            _PAIR.fullmatch(pair) or pair for pair in re.split("[;；,，|\n]", slots) if pair.strip()
        )
        slots = [pair if isinstance(pair, str) else [pair[1], pair[2].strip()] for pair in pairs]
    given = given_slots(slots)
    if all(slot.start is not None for slot in given):
        return Labels(text, placed_spans(text, given))
    spans = _located(text, [given], line, notes)[1].spans
    return Labels(text, tuple(span._replace(request=None) for span in spans))


def _with_requests(
    labels: Labels, requests: list[dict[str, Any]], line: int, notes: Notes
) -> tuple[list[dict[str, Any]], Labels]:
    """The named requests in spoken order, and the labels of their own slots or arguments."""
    notes.unread(key for request in requests for key in request if key not in _REQUEST_KEYS)
    requests, text = [request for request in requests if _intents([request])], labels.text
    if notes.mode is Markup.SKIP:
        return requests, labels
    given = [given_slots(r.get("slots") or r.get("entities") or []) for r in requests]
    arguments = _arguments(requests) or ()
    are_calls = not labels.spans and not any(r.keys() & {"slots", "entities"} for r in requests)
    if are_calls and arguments:
        said = (islice(values(each), _MOST_SLOTS // len(given)) for each in arguments)
        given = [[Given(name, value=value) for name, value in pairs] for pairs in said]
    if any(slot.start is None for slots in given for slot in slots):
        order, labels = _located(text, given, line, None if are_calls else notes)
        return [requests[at] for at in order], labels
    owners = {s.start: at for at, slots in enumerate(given) for s in placed_spans(text, slots)}
    spans = labels.spans or placed_spans(text, [slot for slots in given for slot in slots])
    if len(requests) < 2:
        return requests, Labels(text, spans)
    parts = tuple((request.get("start", 0), request.get("end", 0)) for request in requests)
    if not all(type(a) is type(b) is int and 0 <= a < b <= len(text) for a, b in parts):
        parts = labels.parts
    spans = tuple(span._replace(request=owners.get(span.start, span.request)) for span in spans)
    return requests, Labels(text, spans, parts)


def _labels(record: Record, line: int, notes: Notes) -> Labels:
    text = None if record.get("text") is None else _words(record["text"])
    marked = None if record.get("markup") is None else _words(record["markup"])
    plain = text if text is not None else join_tokens(record.get("tokens") or [])
    if marked or (record.get("slots") is None and "requests" not in record):
        return read_slots(plain or text, marked, notes.mode)
    if text is None and not plain and record.get("slots"):
        raise MarkupError("the turn has slots but no text; give it under the name text")
    if not record.get("slots") or notes.mode is Markup.SKIP:
        return Labels(plain)
    try:
        return _slot_labels(text, record, line, notes)
    except MarkupError:
        if notes.mode is Markup.STRICT:
            raise
        return Labels(plain)


def _check_requests(intents: tuple[str, ...], labels: Labels) -> None:
    marked = max([len(labels.parts), *(s.request + 1 for s in labels.spans if s.request)])
    if marked > len(intents) or (labels.parts and marked != len(intents)):
        raise MarkupError(
            f"the markup has {marked} requests for {len(intents)} intents; "
            "give an intent for each, joined with #"
        )


def _arguments(requests: list[dict[str, Any]]) -> tuple[Arguments, ...] | None:
    given = tuple(request.get("arguments") for request in requests)
    return tuple(map(without_blanks, given)) if all(type(a) is dict for a in given) else None


def _example(record: Record, line: int, notes: Notes) -> Example:
    session = _words(record.get("session")).strip() or None
    intents = _intents(record["intent"]) if "intent" in record else None
    is_unparsed = intents == (UNPARSED,)
    if is_unparsed or (intents is None and "requests" not in record and not record.get("markup")):
        text = _words(record.get("text")) or join_tokens(record.get("tokens") or [])
        intents = () if is_unparsed and notes.mode is Markup.LENIENT else None
        return Example(text, intents, (), session, notes.path, line)
    labels, arguments = _labels(record, line, notes), None
    if record.get("requests") or (not intents and "requests" in record):
        requests, labels = _with_requests(labels, record["requests"], line, notes)
        intents, arguments = _intents(requests), _arguments(requests)
    elif intents == ():
        notes.empty_intent(line)
    intents = () if intents == (NONE,) else intents
    if intents is not None and (labels.spans or labels.parts) and notes.mode is Markup.STRICT:
        _check_requests(intents, labels)
    notes.has_slot_field |= (
        bool(arguments) or "markup" in record or record.get("slots") in ([], {}, "")
    )
    text, spans, parts = labels
    example = Example(text, intents, spans, session, notes.path, line, parts, arguments)
    example.names_only = _is_yes(record.get("names_only"))
    example.kind = str(record.get("kind") or "") or None
    example.context_only = record.get("context_only", False)
    return example


def read_record(record: Record, line: int, notes: Notes, names: Mapping[str, str]) -> Items:
    """The example of a record, unless nobody has labelled it. `names` are its fields' own."""
    left_out = None
    if "checked" in record and not _is_yes(record["checked"]):
        if notes.labelled_only and record.get("session") not in (None, NONE):
            record["context_only"] = True
        left_out = "a row gives no label until it has a mark in the column checked"
    elif "annotation" in record and not any(map(record.get, ("intent", "requests", *LOOSE_FIELDS))):
        left_out = "a task that was skipped or has no label is passed over"
    if left_out and notes.labelled_only:
        notes.count(left_out, line)
        if "context_only" not in record:
            return
    elif left_out:
        record = {field: record.get(field) for field in ("session", "text")}
    try:
        yield _example(
            record if _is_plain(record) else _sorted_out(record, notes, names), line, notes
        )
    except MarkupError as error:
        raise DataError.at(notes.path, line, str(error)) from None
