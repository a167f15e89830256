"""A function call, in the shapes that LLMs' interfaces give it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson

from silstm.formats.notes import quoted
from silstm.formats.spans.markup import MarkupError
from silstm.types import Arguments

Call = dict[str, Any]  # a name, and the arguments unless the call says nothing of them

ARGUMENT_KEYS = ("arguments", "input", "parameters", "args")


def without_blanks(value: Any) -> Any:
    """LLMs write null or "" for an argument that was not given."""
    if isinstance(value, dict):
        return {key: without_blanks(v) for key, v in value.items() if v not in (None, "")}
    return list(map(without_blanks, value)) if isinstance(value, list) else value


def read_call(item: Any) -> Call:
    call = (item.get("function") or item.get("custom") or item) if isinstance(item, dict) else None
    if not isinstance(call, dict) or not isinstance(name := call.get("name"), str) or not name:
        raise MarkupError(f'{quoted(item)} is not a call; write {{"name": ..., "arguments": ...}}')
    key = next((key for key in ARGUMENT_KEYS if key in call), None)
    if key is None or "custom" in str(item.get("type")):  # a custom tool takes free text
        return {"name": name}
    arguments = call[key] or {}
    if isinstance(arguments, str):
        with suppress(orjson.JSONDecodeError):
            arguments = orjson.loads(arguments) or {}
    if not isinstance(arguments, dict):
        raise MarkupError(f"the arguments of {quoted(name)} are not a JSON object; mend the call")
    return {"name": name, "arguments": without_blanks(arguments)}


def values(arguments: Arguments, prefix: str = "") -> Iterator[tuple[str, str]]:
    """The names and values that could have been said. A nested name is joined with dots."""
    for name, given in arguments.items():
        for value in given if isinstance(given, list) else [given]:
            if isinstance(value, dict):
                yield from values(value, f"{prefix}{name}.")
            elif type(value) in (str, int, float) and (written := str(value).strip()):
                yield prefix + name, written.removesuffix(".0") if type(value) is float else written
