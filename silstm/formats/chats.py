"""OpenAI's chat logs as labelled turns: each tool call of a reply is a request."""

from collections.abc import Iterator
from typing import Any

import orjson

from silstm.errors import DataError
from silstm.formats.fields import roles
from silstm.formats.notes import Notes, quoted

Message = dict[str, Any]

_SETTINGS = {"messages", "tools", "functions", "tool_choice", "parallel_tool_calls", "model"}


def is_chat(item: dict[str, Any]) -> bool:
    return isinstance(item.get("messages"), list)


def _said(message: Message) -> str:
    content = message.get("content") or ""
    if isinstance(content, list):
        return " ".join(part["text"] for part in content if part.get("text"))
    return str(content)


def _calls(reply: Message) -> list[Message]:
    calls = [call.get("function", call) for call in reply.get("tool_calls") or []]
    return calls or list(filter(None, [reply.get("function_call")]))


def _request(call: Message, line: int, notes: Notes) -> dict[str, Any]:
    if not call["name"]:
        raise DataError.at(notes.path, line, "a tool call has no name; give it its function's")
    arguments = call.get("arguments") or {}
    try:
        arguments = orjson.loads(arguments) if isinstance(arguments, str) else arguments
    except orjson.JSONDecodeError:
        arguments = None
    if not isinstance(arguments, dict):
        message = f"the arguments of {quoted(call['name'])} are not a JSON object; mend the call"
        raise DataError.at(notes.path, line, message)
    # Each in a list of its own, so that arguments named start and end are not taken for offsets.
    return {"name": call["name"], "slots": {name: [value] for name, value in arguments.items()}}


def chat_turns(chat: dict[str, Any], line: int, notes: Notes) -> Iterator[dict[str, Any]]:
    """A record for each of the user's messages, labelled by the replies before the next one."""
    keys = list(chat)
    key = keys[at] if (at := roles(keys).get("session")) is not None else None
    notes.unread(name for name in keys if name not in _SETTINGS and name != key)
    session = chat[key] if key and chat[key] not in (None, "") else str(line)
    turns: list[tuple[str, list[Message]]] = []
    for message in chat["messages"]:
        if message["role"] == "user":
            turns.append((_said(message), []))
        elif message["role"] == "assistant" and turns:
            turns[-1][1].append(message)
    for text, replies in turns:
        if not text.strip() or (notes.labelled_only and not replies):
            notes.count("a user's message with no text or no reply is left out", line)
        elif replies:
            requests = [_request(call, line, notes) for reply in replies for call in _calls(reply)]
            yield {"session_id": session, "text": text, "requests": requests}
        else:
            yield {"session_id": session, "text": text}
