"""A request as one of OpenAI's tool calls."""

import re
from collections.abc import Mapping
from typing import Any
from zlib import crc32

_LONGEST_NAME = 64
_is_function_name = re.compile(rf"[A-Za-z0-9_-]{{1,{_LONGEST_NAME}}}").fullmatch


def function_name(intent: str) -> str:
    """An intent's name as OpenAI allows it. One that is allowed already stays as it is."""
    if _is_function_name(name := intent.replace(".", "-")):
        return name
    checksum = f"_{crc32(intent.encode()):08x}"  # keeps apart names that lose their characters
    readable = "_".join(re.findall("[A-Za-z0-9]+", intent)) or "intent"
    return readable[: _LONGEST_NAME - len(checksum)] + checksum


def tool_call(intent: str, arguments: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    import json
    from uuid import uuid4

    return {
        "id": f"call_{uuid4().hex[:24]}",
        "type": "function",
        "function": {
            "name": names.get(intent) or function_name(intent),
            "arguments": json.dumps(arguments, ensure_ascii=False),
        },
    }
