"""The LLM's answers as training data: a private file of JSON lines, of tools or of messages."""

import asyncio
import logging
import os
import stat
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import orjson

from silstm.errors import DataError
from silstm.serving.chat.history import Exchange, text_of
from silstm.serving.chat.protocol import Json
from silstm.serving.chat.tools import Tools, digest_of, renamed

_PRIVATE = 0o600
_TOOLS_LINE = b'{"tools":'
_KEPT_ROLES = ("user", "assistant", "tool", "function")
_KEPT_KEYS = ("role", "tool_calls", "function_call", "tool_call_id")
_RESULT_CHARACTERS = 200  # enough for training to see that a call failed

log = logging.getLogger("silstm")


def conversation(exchanges: Sequence[Exchange]) -> list[Json]:
    """Their messages as history. The weight 0 keeps training from learning a reply twice."""
    kept = []
    for message in (m for each in exchanges for m in each.messages if m.get("role") in _KEPT_ROLES):
        copy = {key: message[key] for key in _KEPT_KEYS if message.get(key)}
        copy["content"] = text = text_of(message) or ""
        if message["role"] == "assistant":
            copy["weight"] = 0
        elif message["role"] != "user":
            copy["content"] = text[:_RESULT_CHARACTERS]
        kept.append(copy)
    return kept


class AnswerLog:
    """The file is opened for each answer, so it may be moved away, and workers may share it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._lists: set[bytes] = set()  # the digests of the tools in the file
        self._inode = self._searched = 0  # which file that is, and the bytes searched for them
        self._is_failing = False
        try:
            with self._open() as file:
                if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                    raise DataError.at(path, None, "not a plain file; give --llm-log one")
                path.chmod(_PRIVATE)
                self._find_lists(file)
        except OSError as error:
            raise DataError.at(path, None, f"cannot write here ({error.strerror})") from error

    async def add(
        self, tools: Tools, intents: Mapping[str, str], history: list[Json], answer: Json
    ) -> None:
        """A log that cannot be written costs no user an answer.

        Functions get the names of their `intents`, so that the log mixes with the model's data.
        """
        messages = [*history, answer]
        for message in messages:
            if isinstance(calls := message.get("tool_calls"), list):
                message["tool_calls"] = [renamed(call, intents) for call in calls]
        try:
            await asyncio.to_thread(self._append, tools.renamed(intents), messages)
        except orjson.JSONEncodeError:  # too deep, or a number too large, to be training data
            pass
        except OSError as error:
            if not self._is_failing:
                log.error("The LLM's answers are not logged: %s: %s", self._path, error.strerror)
            self._is_failing = True
        else:
            self._is_failing = False

    def _open(self) -> BinaryIO:
        return open(self._path, "a+b", opener=lambda path, flags: os.open(path, flags, _PRIVATE))

    def _append(self, tools: Tools, messages: list[Json]) -> None:
        lines = [orjson.dumps({"messages": messages})]
        with self._lock, self._open() as file:
            about = os.fstat(file.fileno())
            if about.st_ino != self._inode or about.st_size < self._searched:
                self._lists, self._searched = set(), 0
            if tools.digest not in self._lists:
                self._find_lists(file)  # another worker may have written it
            if tools.digest not in self._lists:
                lines.insert(0, orjson.dumps({"tools": tools.listed}))
            file.seek(max(about.st_size - 1, 0))
            if file.read(1) not in b"\n":  # a write was cut short
                lines.insert(0, b"")
            os.write(file.fileno(), b"\n".join([*lines, b""]))  # at once, so that none interleave

    def _find_lists(self, file: BinaryIO) -> None:
        self._inode = os.fstat(file.fileno()).st_ino
        file.seek(self._searched)
        for line in file:
            if line.startswith(_TOOLS_LINE):
                with suppress(ValueError):
                    self._lists.add(digest_of(orjson.loads(line)["tools"]))
            if line.endswith(b"\n"):
                self._searched += len(line)
