"""JSON and JSON Lines: the shapes in which tools give turns, each made into plain records."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from silstm.errors import DataError
from silstm.formats.corpora.chats import chat_turns, messages_of
from silstm.formats.corpora.messages import role
from silstm.formats.fields import roles
from silstm.formats.notes import Notes, quoted
from silstm.formats.records import Record, read_record
from silstm.formats.source import load_json
from silstm.formats.spans.notations import UNPARSED
from silstm.formats.tabular.rows import Items
from silstm.formats.tools import listed_tools, read_tool
from silstm.types import Example, Intent, Turn

Object = dict[str, Any]

_OUR_KEYS = {*Turn("", (Intent(None, 0.0),)).to_dict(), "error"}  # what our own output adds
_LISTS_OF_TURNS = ("turns", "utterances", "examples", "data", "records", "items", "rows")


@lru_cache(maxsize=64)
def _keys(names: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The key of each field, and the keys that are not read."""
    keys = {role: names[position] for role, position in roles(names).items()}
    ours = _OUR_KEYS if {"intents", "confidence"} <= set(names) else ()
    return keys, [name for name in names if name not in keys.values() and name not in ours]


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


def _session(item: Object) -> str | None:
    """The id that a record gives the turns in it."""
    given = item.get(_keys(tuple(item))[0].get("session", ""))
    return str(given) if isinstance(given, str | int) and given != "" else None


def _add_tools(items: list[Any], line: int, notes: Notes) -> None:
    for item in items:
        if (key := repr(item)) not in notes.tools:  # a log may repeat them on each line
            try:
                notes.tools[key] = read_tool(item)
            except ValueError as error:
                notes.count(f"a tool is not read: {error}", line)


def _chat(item: Object, messages: list[Any], line: int, notes: Notes) -> Iterator[Example]:
    _add_tools(listed_tools(item) or [], line, notes)
    session = _session(item) or notes.new_session()
    for record in chat_turns(messages, line, notes):
        try:
            yield read_record(record | {"session": session}, line, notes, {})
        except DataError:
            notes.count("a user's message gets no label, as it has too many calls", line)


def _plain(item: Any, line: int, notes: Notes) -> Example:
    keys, unread = _keys(tuple(item)) if isinstance(item, dict) else ({}, [])
    if not keys.keys() & {"text", "markup", "tokens"}:
        found = f"its keys are {quoted(list(item))}; " if isinstance(item, dict) else ""
        message = f'not a turn; {found}write each as {{"session_id": "1", "text": "导航去机场"}}'
        raise DataError.at(notes.path, line, message)
    if unread:
        notes.unread(unread, has_session="session" in keys)
    record: Record = {role: item[key] for role, key in keys.items()}
    if item.get("error") and "intent" in record:
        record |= {"intent": UNPARSED, "requests": []}
    return read_record(record, line, notes, keys)


def _inner_records(item: Object, line: int, notes: Notes) -> Iterable[Any] | None:
    """The records that an object holds, or None if it is one itself."""
    if isinstance(item.get("data"), dict) and isinstance(item.get("annotations"), list):
        return _task_turns(item, line, notes)
    for key in _LISTS_OF_TURNS:
        if isinstance(turns := item.get(key), list) and (turns or key == "turns"):
            notes.unread(_keys(tuple(name for name in item if name not in (key, "tools")))[1])
            _add_tools(listed_tools(item) or [], line, notes)
            session = _session(item) or (key == "turns" and notes.new_session())
            is_own = not _session(item) and all(map(_session, turns))
            if not session or (is_own and any(_session(t) != str(t.get("id")) for t in turns)):
                return turns
            return [turn | {"session_id": session} for turn in turns]
    is_numbered = item and all(key.isdigit() and isinstance(item[key], dict) for key in item)
    return item.values() if is_numbered else None


def _read_object(item: Any, line: int, notes: Notes) -> Iterator[Example]:
    if isinstance(item, list) and item and role(item[0]):
        item = {"messages": item}
    if not isinstance(item, dict) or isinstance(item.get("text"), str):
        yield _plain(item, line, notes)
    elif "intent" not in item and ((messages := messages_of(item)) or "messages" in item):
        yield from _chat(item, messages, line, notes)
    elif (records := _inner_records(item, line, notes)) is not None:
        for record in records:
            yield from _read_object(record, line, notes)
    elif (tools := listed_tools(item)) is not None and "text" not in _keys(tuple(item))[0]:
        notes.has_history = True  # as in the log of `silstm serve`, which opens with its tools
        _add_tools(tools, line, notes)
    else:
        yield _plain(item, line, notes)


def read_object(item: Any, line: int, notes: Notes) -> list[Example]:
    """The turns of one JSON value."""
    try:
        return list(_read_object(item, line, notes))
    except (AttributeError, KeyError, TypeError, RecursionError) as error:
        cause = f"lacks {error}" if isinstance(error, KeyError) else "is misshapen"
        message = f"a part of this record {cause}; export it again"
        raise DataError.at(notes.path, line, message) from error


def read_document(document: Any, notes: Notes) -> Items:
    if isinstance(document, list) and listed_tools(document):
        document = {"tools": document}
    is_one = not isinstance(document, list) or (document and role(document[0]))
    # An array has no lines to speak of, so its records are counted instead.
    for number, item in enumerate([document] if is_one else document, 1):
        yield from read_object(item, number, notes)


def read_jsonl(lines: Iterable[str], notes: Notes) -> Items:
    for number, line in enumerate(map(str.strip, lines), 1):
        try:
            item = load_json(line, notes.path, number) if line else None
        except DataError:
            if not notes.has_history and '"role"' not in line and '"messages"' not in line:
                raise
            notes.count("a line of the log is not JSON, and is passed over", number)
            continue
        yield from read_object(item, number, notes) if line else [None]
