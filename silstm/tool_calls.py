"""A turn's requests as OpenAI's tool calls."""

import re
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any
from zlib import crc32

if TYPE_CHECKING:
    from silstm.types import Intent, Slot

_LONGEST_NAME = 64
_is_function_name = re.compile(rf"[A-Za-z0-9_-]{{1,{_LONGEST_NAME}}}").fullmatch


def function_name(intent: str) -> str:
    """An intent's name as OpenAI allows it. One that is allowed already stays as it is."""
    if _is_function_name(name := intent.replace(".", "-")):
        return name
    checksum = f"_{crc32(intent.encode()):08x}"  # keeps apart names that lose their characters
    readable = "_".join(re.findall("[A-Za-z0-9]+", intent)) or "intent"
    return readable[: _LONGEST_NAME - len(checksum)] + checksum


def _value(slot: "Slot") -> Any:
    value = slot.resolved.to_dict()["value"] if slot.resolved else slot.value
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _arguments(slots: Iterable["Slot"]) -> dict[str, Any]:
    named: dict[str, list[Any]] = {}
    for slot in slots:
        name = f"{slot.name}_{slot.role}" if slot.role else slot.name
        named.setdefault(name, []).append(_value(slot))
    arguments: dict[str, Any] = {}
    for name, values in named.items():
        # A log's nested argument is read as the slot a.b, so that is given back nested.
        has_plain_parent = any(name.startswith(f"{other}.") for other in named)
        *parents, key = [name] if has_plain_parent else name.split(".")
        inner = arguments
        for parent in parents:
            inner = inner.setdefault(parent, {})
        inner[key] = values if len(values) > 1 else values[0]
    return arguments


def tool_calls(requests: Iterable["Intent"], names: Mapping[str, str]) -> list[dict[str, Any]]:
    import json
    from uuid import uuid4

    return [
        {
            "id": f"call_{uuid4().hex[:24]}",
            "type": "function",
            "function": {
                "name": names.get(request.name) or function_name(request.name),
                "arguments": json.dumps(_arguments(request.slots), ensure_ascii=False),
            },
        }
        for request in requests
        if request.name and request.in_scope
    ]
