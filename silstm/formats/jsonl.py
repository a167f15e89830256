"""JSON Lines: an object a turn, with the columns of a session file or as `Turn.to_dict` gives."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import orjson

from silstm.errors import DataError
from silstm.formats.columns import roles
from silstm.formats.inline import MarkupError
from silstm.formats.labels import UNPARSED, Markup, spans_at
from silstm.formats.locating import locate
from silstm.formats.rows import Items, labelled_example
from silstm.types import Example


def load_json(text: str, path: str, line: int = 1) -> Any:
    """The value of JSON text that begins at `line` of its file."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        message = f"not JSON ({error.msg} at column {error.colno}); check its quotes and commas"
        raise DataError.at(path, line + error.lineno - 1, message) from None


@lru_cache(maxsize=64)
def _keys(names: tuple[str, ...]) -> dict[str, str]:
    return {role: names[position] for role, position in roles(names).items()}


def _label(given: Any) -> str:
    if isinstance(given, list):
        return "#".join(map(_label, given))
    if isinstance(given, dict):
        return _label(given.get("name"))
    return "" if given is None else str(given)


def read_record(record: Any, path: str, line: int, mode: Markup) -> Example:
    keys = _keys(tuple(record)) if isinstance(record, dict) else {}
    cells = {role: record[key] for role, key in keys.items()}
    text, marked, session = cells.get("text"), cells.get("markup"), cells.get("session")
    if not keys.keys() & {"text", "markup"} or isinstance(text, list | dict):
        message = 'not a turn; write each as {"session_id": "1", "text": "导航去机场"}'
        raise DataError.at(path, line, message)
    text = "" if text is None else str(text)
    session = None if session in (None, "") else str(session).strip()
    if isinstance(requests := record.get("semantics"), list):
        spans, _ = locate(text, [list(r["slots"].items()) for r in requests])
        return Example(text, tuple(r["intent"] for r in requests), spans, session, path, line)
    if "intent" not in cells and not marked:
        return Example(text, None, (), session, path, line)

    label = _label(record.get("intents") or cells.get("intent"))
    if record.get("error"):
        label = UNPARSED
    entities = record.get("slots", record.get("entities"))
    if marked or entities is None:
        marked = None if marked is None else str(marked)
        return labelled_example(text, label, marked, session, path, line, mode)
    example = labelled_example(text, label, "", session, path, line, mode)
    try:
        example.spans = spans_at(text, entities) if entities and mode is not Markup.SKIP else ()
    except MarkupError as error:
        if mode is Markup.STRICT:
            raise DataError.at(path, line, str(error)) from None
    return example


def read_jsonl(lines: Iterable[str], path: str, mode: Markup) -> Items:
    for number, line in enumerate(lines, 1):
        line = line.strip()
        yield read_record(load_json(line, path, number), path, number, mode) if line else None
