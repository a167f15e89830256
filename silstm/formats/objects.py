"""JSON and JSON Lines: the shapes in which tools give turns, each made into plain records."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

import orjson

from silstm.errors import DataError
from silstm.formats.chats import chat_turns, is_chat
from silstm.formats.fields import roles
from silstm.formats.labels import UNPARSED
from silstm.formats.notes import Notes, quoted
from silstm.formats.records import read_record
from silstm.formats.rows import Items
from silstm.types import Example, Intent, Turn

Object = dict[str, Any]

_OUR_KEYS = {*Turn("", (Intent(None, 0.0),)).to_dict(), "error"}  # what our own output adds
_LISTS_OF_TURNS = ("turns", "utterances", "examples", "data", "records", "items", "rows")
_MOST_DEPTH = 4


def load_json(text: str, path: str, line: int = 1) -> Any:
    """The value of JSON text that begins at `line` of its file."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        message = f"not JSON ({error.msg} at column {error.colno}); check its quotes and commas"
        raise DataError.at(path, line + error.lineno - 1, message) from None


@lru_cache(maxsize=64)
def _keys(names: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The key of each field, and the keys that are not read."""
    keys = {role: names[position] for role, position in roles(names).items()}
    ours = _OUR_KEYS if {"intents", "confidence"} <= set(names) else ()
    return keys, [name for name in names if name not in keys.values() and name not in ours]


def _is_task(item: Object) -> bool:
    return isinstance(item.get("data"), dict) and isinstance(item.get("annotations"), list)


def _task_turns(task: Object, line: int, notes: Notes) -> Iterator[Object]:
    """Label Studio's full export: the text under `data`, and the labels of its annotation."""
    kept = [each for each in task["annotations"] if not each.get("was_cancelled")]
    notes.count("only a task's first annotation is read", line, len(kept[1:]))
    values = [
        result["value"] for each in kept[:1] for result in each["result"] if "value" in result
    ]
    turn = task["data"] | {"slots": [value for value in values if "start" in value]}
    if choices := [choice for value in values for choice in value.get("choices", [])]:
        turn["intent"] = choices
    yield turn


def _list_key(item: Object) -> str | None:
    for key in _LISTS_OF_TURNS:
        if isinstance(turns := item.get(key), list) and turns and isinstance(turns[0], dict):
            return key
    return None


def _listed_turns(item: Object, line: int, notes: Notes) -> Iterator[Object]:
    """`{"session_id": 7, "turns": [...]}`, or a whole file under a key such as `data`."""
    key = _list_key(item) or ""
    session = _keys(tuple(item))[0].get("session")
    notes.unread(name for name in item if name not in (key, session))
    for turn in item[key]:
        yield turn | {"session_id": item[session]} if session else turn


def _is_numbered(item: Object) -> bool:
    return bool(item) and all(key.isdigit() and isinstance(item[key], dict) for key in item)


# How to know each shape that is not a plain record, and the turns that it holds.
_SHAPES: list[
    tuple[Callable[[Object], object], Callable[[Object, int, Notes], Iterable[Object]]]
] = [
    (is_chat, chat_turns),
    (_is_task, _task_turns),
    (_list_key, _listed_turns),
    (_is_numbered, lambda item, line, notes: item.values()),
]


def _plain(item: Any, line: int, notes: Notes) -> Example:
    keys, unread = _keys(tuple(item)) if isinstance(item, dict) else ({}, [])
    if not keys.keys() & {"text", "markup", "tokens"}:
        found = f"its keys are {quoted(list(item))}; " if isinstance(item, dict) else ""
        message = f'not a turn; {found}write each as {{"session_id": "1", "text": "导航去机场"}}'
        raise DataError.at(notes.path, line, message)
    if unread:
        notes.unread(unread, has_session="session" in keys)
    record = {role: item[key] for role, key in keys.items()}
    if item.get("error") and "intent" in record:
        record |= {"intent": UNPARSED, "requests": []}
    return read_record(record, line, notes, keys)


def read_object(item: Any, line: int, notes: Notes, depth: int = 0) -> Iterator[Example]:
    """The turns of one JSON value."""
    if isinstance(item, dict) and "text" not in item and depth < _MOST_DEPTH:
        for fits, turns_of in _SHAPES:
            if fits(item):
                try:
                    turns = list(turns_of(item, line, notes))
                except (AttributeError, KeyError, TypeError) as error:
                    cause = f"lacks {error}" if isinstance(error, KeyError) else "is misshapen"
                    message = f"a part of this record {cause}; export it again"
                    raise DataError.at(notes.path, line, message) from error
                for turn in turns:
                    yield from read_object(turn, line, notes, depth + 1)
                return
    yield _plain(item, line, notes)


def read_document(document: Any, notes: Notes) -> Items:
    # An array has no lines to speak of, so its records are counted instead.
    for number, item in enumerate(document if isinstance(document, list) else [document], 1):
        yield from read_object(item, number, notes)


def read_jsonl(lines: Iterable[str], notes: Notes) -> Items:
    for number, line in enumerate(lines, 1):
        if line := line.strip():
            yield from read_object(load_json(line, notes.path, number), number, notes)
        else:
            yield None
