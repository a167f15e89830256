"""Reading an LLM's reply as it passes through, to tell that it is whole, and to log it."""

import json
import re
from contextlib import suppress
from typing import Any

import orjson

from silstm.serving.chat.protocol import DONE, Json

_BLANK_LINE = re.compile(rb"(?<=\n\n)|(?<=\n\r\n)")
_CUT_SHORT = ("length", "content_filter")


def split_events(received: bytes) -> tuple[list[bytes], bytes]:
    """The whole events of a stream's bytes, and the rest."""
    *events, rest = _BLANK_LINE.split(received)
    return events, rest


def data_of(event: bytes) -> bytes:
    """It is empty for a comment, which only keeps the connection open."""
    return b"\n".join(line[5:] for line in event.splitlines() if line.startswith(b"data:")).strip()


class Reply:
    """The first choice of a completion, put together from the whole or from its chunks."""

    def __init__(self) -> None:
        self.has_failed = False  # whether it has sent an error of its own
        self._is_readable = True
        self._is_done = False
        self._finished: dict[int, bool] = {}  # by choice
        self._words: list[str] = []
        self._calls: dict[Any, dict[str, str]] = {}

    def read(self, data: bytes) -> bool:
        """Take in a completion, or one event's data. False if it is neither."""
        if data == DONE:
            self._is_done = True
            return True
        try:
            piece = orjson.loads(data)
            self.has_failed |= bool(piece.get("error"))
            for choice in piece.get("choices") or ():
                index = choice.get("index") or 0
                self._finished[index] = self._finished.get(index) or bool(
                    choice.get("finish_reason")
                )
                if not index:
                    self._read_choice(choice)
        except (ValueError, TypeError, AttributeError):
            self._is_readable = False
            return False
        return "choices" in piece

    @property
    def has_ended(self) -> bool:
        """Whether the LLM has said that nothing is missing. Not every one sends [DONE]."""
        return self._is_done or (bool(self._finished) and all(self._finished.values()))

    @property
    def message(self) -> Json | None:
        """None unless it says all that the LLM meant to."""
        if not self._is_readable or self.has_failed or not (self._words or self._calls):
            return None
        message: Json = {"role": "assistant", "content": "".join(self._words) or None}
        calls = [{"type": "function", "function": function} for function in self._calls.values()]
        return message | ({"tool_calls": calls} if calls else {})

    def _read_choice(self, choice: Json) -> None:
        self._is_readable &= choice.get("finish_reason") not in _CUT_SHORT
        part = choice.get("message") or choice.get("delta") or {}
        if words := part.get("content"):
            self._words.append(str(words))
        for call in part.get("tool_calls") or ():
            # Some LLMs do not number their calls, and then send each one whole.
            key = (
                call.get("index", -1 - len(self._calls)) if "delta" in choice else len(self._calls)
            )
            function = self._calls.setdefault(key, {"name": "", "arguments": ""})
            given = call.get("function") or {}
            function["name"] = given.get("name") or function["name"]
            arguments = given.get("arguments") or ""
            function["arguments"] += arguments if type(arguments) is str else json.dumps(arguments)


def error_in(body: bytes) -> Json | str | None:
    """What the body of an error says: all of it if it has OpenAI's form, or else its message."""
    with suppress(ValueError):
        match orjson.loads(body):
            case {"error": {"message": str()}} as whole:
                return dict(whole)
            case {"error": str(message)} | {"message": str(message)} | {"detail": str(message)}:
                return message
    return None
