"""The messages of a chat log, in any vendor's shape, as what the user said and what followed."""

import re
from dataclasses import dataclass, field
from typing import Any

import orjson

from silstm.formats.calls import ARGUMENT_KEYS, Call, read_call

Message = dict[str, Any]

_USER = ("user", "human")
_ASSISTANT = ("assistant", "gpt", "model", "bot", "ai")
_CALL = ("tool_call", "tool_calls", "function_call", "custom_tool_call", "tool_use")
_ASIDE = ("system", "developer", "reasoning")
_is_result = re.compile("tool|function|observation|ipython|.*_(output|response|result)").fullmatch
_THOUGHT = re.compile(r"<think>.*?(</think>|\Z)", re.DOTALL)
_WRITTEN_CALL = re.compile(
    r"<(?:tool|function)_call>(.*?)(?:</\w+_call>|\Z)|```\w*(.*?)```|\A\s*(\[?\s*\{.*)", re.DOTALL
)
# Some other notation for a call, or the report of an action whose call was not logged.
_hides_call = re.compile(
    r"""[<\[][|｜]?(tool|function|invoke)|✿|```|^action ?:|\{\s*["']|\b[a-z][\w.]*\((\w+ ?=|\))"""
    "|(已经?|正在)[为為帮幫给給][你您]",
    re.IGNORECASE | re.MULTILINE | re.ASCII,
).search
_is_failure = re.compile(
    r"""(?!error\W+(null|none|false|0))error|fail|invalid|timed? ?out|not.found"""
    r"|(ok|success)\W+false|失败|错误|超时|无效|未找到|找不到",
    re.IGNORECASE,
).search


@dataclass
class Exchange:
    """A user's message, and all that the assistant did before the next one."""

    text: str
    calls: list[Call] = field(default_factory=list)
    reply: str = ""  # the assistant's last words
    is_clear: bool = True  # whether all that the assistant did could be read
    is_muted: bool = False  # whether it has weight 0
    has_failed: bool = False  # whether a call has failed since the last were made

    def add_calls(self, calls: list[Call]) -> None:
        """A call that is made again, or mended after it failed, is one request."""
        retried = {call["name"] for call in calls if self.has_failed}
        kept = [call for call in self.calls if call not in calls and call["name"] not in retried]
        self.calls, self.has_failed = kept + calls, False


def role(message: Any) -> str | None:
    """A message's role or type, in lower case, or None if it is no message."""
    if not isinstance(message, dict) or message.keys() & {"text", "intent", "label", "calls"}:
        return None
    if message.get("type") == "function" and "role" not in message:  # a tool's description
        return None
    name = str(message.get("role") or message.get("from") or message.get("type")).lower().strip()
    return name if name in (*_USER, *_ASSISTANT, *_CALL, *_ASIDE) or _is_result(name) else None


def _parts(message: Message) -> list[Message]:
    content = message.get("content") or message.get("value") or message.get("parts") or []
    parts = content if isinstance(content, list) else [content]
    return [part if isinstance(part, dict) else {"text": str(part)} for part in parts]


def _words(message: Message) -> str:
    return " ".join(filter(None, (p.get("text") or p.get("refusal") for p in _parts(message))))


def _written_calls(text: str) -> list[Any]:
    found = [orjson.loads("".join(groups)) for groups in _WRITTEN_CALL.findall(text)]
    calls = [call for each in found for call in (each if isinstance(each, list) else [each])]
    known = {"name", "id", "type", "function", *ARGUMENT_KEYS}
    if any(call.keys() - known for call in calls) or _hides_call(_WRITTEN_CALL.sub("", text)):
        raise ValueError("the reply may hold a call that cannot be read")
    return calls


def _read_reply(message: Message, exchange: Exchange, *, keeps_muted: bool) -> None:
    words, parts = _THOUGHT.sub("", _words(message)).strip(), _parts(message)
    found = [*(message.get("tool_calls") or []), *filter(None, [message.get("function_call")])]
    found += [p.get("functionCall", p) for p in parts if "name" in p or "functionCall" in p]
    if not found and role(message) in _CALL and message.keys() & ARGUMENT_KEYS:
        found = [message]
    if not found and (not exchange.calls or role(message) in _CALL or "_call>" in words):
        found = _written_calls(words)
    if not found and role(message) in _CALL:
        raise ValueError("the message holds no call")
    is_muted = message.get("weight") in (0, "0") or message.get("loss") is False
    if found and exchange.is_muted and not (is_muted or keeps_muted):  # a bad reply, put right
        exchange.calls, exchange.is_muted = [], False
    if found or not exchange.calls:
        exchange.is_muted |= is_muted
    if found:
        exchange.add_calls(list(map(read_call, found)))
    exchange.reply = "" if found else words


def exchanges(messages: list[Any], *, keeps_muted: bool) -> list[Exchange]:
    """With `keeps_muted`, a call of weight 0 is history, which a later one does not replace."""
    found = [Exchange("")]  # for what precedes the user's first message
    for message in messages:
        last, name = found[-1], role(message)
        try:
            parts = _parts(message)
            if name is None:  # which may be the user or the assistant
                last.is_clear = False
                found.append(Exchange("", is_clear=False))
            elif _is_result(name) or any(role(p) == "tool_result" for p in parts):
                last.is_clear &= bool(last.calls)
                last.has_failed |= bool(_is_failure(str(message)))
                if name in _USER and _words(message):
                    found.append(Exchange(_words(message)))
            elif name in _USER and not any("functionResponse" in part for part in parts):
                if not _words(message).startswith("<tool_response>"):
                    found.append(Exchange(_words(message)))
            elif name in (*_ASSISTANT, *_CALL):
                _read_reply(message, last, keeps_muted=keeps_muted)
        except (ValueError, TypeError, AttributeError):
            last.is_clear = False
    return found[1:]
