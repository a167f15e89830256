"""JSON and JSON Lines: the shapes in which tools give turns, each made into plain records."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from silstm.errors import DataError
from silstm.formats.corpora.chats import chat_turns, messages_of
from silstm.formats.corpora.messages import role
from silstm.formats.fields import roles
from silstm.formats.notes import Notes, quoted
from silstm.formats.records import Items, Record, read_record
from silstm.formats.source import load_json
from silstm.formats.spans.notations import UNPARSED
from silstm.formats.tools import listed_tools, read_tool
from silstm.types import Intent, Turn

Object = dict[str, Any]

_OUR_KEYS = {*Turn("", (Intent(None, 0.0),)).to_dict(), "error"}  # what our own output adds
_LISTS_OF_TURNS = ("turns", "utterances", "examples", "data", "records", "items", "rows")
_ANSWERS = ("result", "results", "payload", "data", "output", "response")  # of a speech service
_ALSO_IN_LOGS = ("input", "message")  # names of a text, which an LLM's or a service's log uses too
_is_status = re.compile("[ -~]*|.{0,4}成功").fullmatch


@lru_cache(maxsize=64)
def _keys(names: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The key of each field, and the keys that are not read."""
    keys = {role: names[position] for role, position in roles(names).items()}
    ours = _OUR_KEYS if {"intents", "confidence"} <= set(names) else ()
    return keys, [name for name in names if name not in keys.values() and name not in ours]


def _task_turn(task: Object, line: int, notes: Notes) -> Object:
    """Label Studio's full export: the text under `data`, and the labels of its annotation."""
    kept = [each for each in task["annotations"] if not each.get("was_cancelled")]
    notes.count("only a task's first annotation is read", line, len(kept[1:]))
    results = [result for each in kept[:1] for result in each["result"] if "value" in result]
    regions = [r["value"] for r in results if "start" in r["value"] and "choices" not in r["value"]]
    controls = {
        r.get("from_name", "intent"): r["value"]["choices"]
        for r in results
        if "choices" in r["value"] and "start" not in r["value"]
    }
    notes.controls |= dict.fromkeys(controls)
    seen = list(notes.controls)
    named = [name for name in seen if re.search("intent|意图", name, re.IGNORECASE)]
    named = named or [name for name in seen if roles([name])]
    if len(named or seen) > 1:
        message = f"the intent may be any of the choices {quoted(seen)}; name its control intent"
        raise DataError.at(notes.path, line, message)
    intent = next((controls.pop(name, None) for name in named or seen), None)
    notes.unread(controls, "choices")
    turn: Object = task["data"] | {"slots": regions, "annotation_id": None}
    return turn | {"intent": intent} if seen or not kept else turn


def _recognised(item: Object) -> list[Any] | None:
    """The turn in a speech service's answer, whose `message` is only a status."""
    keys = _keys(tuple(item))[0]
    text = keys.get("text", "message")
    if keys.keys() & {"intent", "label", "calls", "markup", "tokens"} or text.lower() != "message":
        return None
    if not _is_status(str(item.get(text) or "")):
        return None
    session = {"session_id": given} if (given := _session(item)) else {}
    for key in (key for key in item if key.lower() in _ANSWERS):
        best = item[key][0] if isinstance(item[key], list) and item[key] else item[key]
        if isinstance(best, str | dict):
            return [session | ({"text": best} if isinstance(best, str) else best)]
    return [] if any(type(item.get(key)) is int for key in ("status", "code", "err_no")) else None


def _session(item: Object) -> str | None:
    """The id that a record gives the turns in it."""
    given = item.get(_keys(tuple(item))[0].get("session", ""))
    return str(given) if isinstance(given, str | int) and given != "" else None


def _add_tools(items: list[Any], line: int, notes: Notes) -> None:
    for item in items:
        if (key := repr(item)) not in notes.tools:  # a log may repeat them on each line
            notes.tools[key] = None
            try:
                notes.tools[key] = read_tool(item)
            except ValueError as error:
                notes.count(f"a tool is not read: {error}", line)


def _chat(item: Object, messages: list[Any], line: int, notes: Notes) -> Items:
    notes.is_log = True
    session = _session(item) or notes.new_session()
    for record in chat_turns(messages, line, notes):
        try:
            yield from read_record(record | {"session": session}, line, notes, {})
        except DataError:
            notes.count("a user's message gets no label, as it has too many calls", line)


def _plain(item: Any, line: int, notes: Notes) -> Items:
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
        return [_task_turn(item, line, notes)]
    for key in _LISTS_OF_TURNS:
        if isinstance(turns := item.get(key), list) and turns and isinstance(turns[0], dict):
            notes.unread(_keys(tuple(name for name in item if name not in (key, "tools")))[1])
            session = _session(item)
            if key == "turns" and not session and "session_id" not in turns[0]:
                session = notes.new_session()
            return [turn | {"session_id": session} if session else turn for turn in turns]
    if item and all(key.isdigit() and isinstance(item[key], dict) for key in item):
        return item.values()
    return [] if item.get("turns") == [] else _recognised(item)


def _read_object(item: Any, line: int, notes: Notes) -> Items:
    if isinstance(item, list) and item and role(item[0]):
        item = {"messages": item}
    if not isinstance(item, dict):
        return _plain(item, line, notes)
    key = _keys(tuple(item))[0].get("text", "")
    if (
        isinstance(item.get(key), str)
        and key.lower() not in _ALSO_IN_LOGS
        and "messages" not in item
    ):
        return _plain(item, line, notes)
    _add_tools(tools := listed_tools(item) or [], line, notes)
    if "intent" not in item and ((messages := messages_of(item)) or "messages" in item):
        return _chat(item, messages, line, notes)
    if (tools or item.get("tools") == []) and not item.keys() & {*_LISTS_OF_TURNS, key}:
        notes.is_log = notes.has_history = True  # the log of `silstm serve` opens with its tools
        return iter(())
    if (records := _inner_records(item, line, notes)) is None:
        return _plain(item, line, notes)
    return (example for record in records for example in _read_object(record, line, notes))


def read_object(item: Any, line: int, notes: Notes) -> Items:
    """The turns of one JSON value."""
    try:
        yield from _read_object(item, line, notes)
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
            if not notes.is_log and not re.search('"(messages|conversations)"', line):
                raise
            notes.count("a line of the log is not JSON, and is passed over", number)
            continue
        yield from read_object(item, number, notes) if line else [None]
