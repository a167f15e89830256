"""A request's tools: read once for each distinct list, and their schemas compiled on first use."""

from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256
from typing import Any, NoReturn

import jsonschema_rs
import orjson
from cachetools import LRUCache, cached

from silstm.serving.settings import MAX_BODY_BYTES
from silstm.types import Arguments

_NO_PARAMETERS = {"additionalProperties": False}  # what OpenAI takes an omitted schema to mean
_CACHED_BYTES = 2 * MAX_BODY_BYTES  # of JSON: fifty lists of 450 tools
_BYTES_AN_ENTRY = 1000


def digest_of(tools: Any) -> bytes:
    """Equal for equal lists, however their JSON was laid out."""
    return sha256(orjson.dumps(tools, option=orjson.OPT_SORT_KEYS)).digest()


def renamed(item: Any, names: Mapping[str, str]) -> Any:
    """A tool or a call, with its function's new name if it has one."""
    match item:
        case {"function": {"name": str(name)} as function} if name in names:
            return item | {"function": function | {"name": names[name]}}
    return item


def _never_fetch(address: str) -> NoReturn:
    raise ValueError("only references within the schema are followed")


class Tools:
    """Whatever is not a well-formed function is no function here, and is left to the LLM."""

    def __init__(self, raw: bytes) -> None:
        self.size = len(raw) + _BYTES_AN_ENTRY
        try:
            listed = orjson.loads(raw)
        except orjson.JSONDecodeError:
            listed = None
        self.listed: list[Any] = listed if isinstance(listed, list) else []
        self._schemas: dict[str, Any] = {}
        self._validators: dict[str, jsonschema_rs.Validator | None] = {}
        for tool in self.listed:
            match tool:
                case {"type": "function", "function": {"name": str(name)} as function}:
                    schema = function.get("parameters")
                    self._schemas[name] = _NO_PARAMETERS if schema is None else schema

    def __bool__(self) -> bool:
        return bool(self._schemas)

    def __contains__(self, name: str) -> bool:
        return name in self._schemas

    @cached_property
    def digest(self) -> bytes:
        return digest_of(self.listed)

    def renamed(self, names: Mapping[str, str]) -> "Tools":
        if all(names.get(name, name) == name for name in self._schemas):
            return self
        return tools_of(orjson.dumps([renamed(tool, names) for tool in self.listed]))

    def accepts(self, name: str, arguments: Arguments) -> bool:
        """Whether there is such a function, and its schema is sound and allows the arguments."""
        if name not in self._schemas:
            return False
        if name not in self._validators:
            self._validators[name] = _compiled(self._schemas[name])
        validator = self._validators[name]
        return validator is not None and validator.is_valid(arguments)


def _compiled(schema: Any) -> jsonschema_rs.Validator | None:
    try:
        return jsonschema_rs.validator_for(
            schema,
            validate_formats=True,
            retriever=_never_fetch,
            pattern_options=jsonschema_rs.RegexOptions(),  # linear time: it runs on the event loop
        )
    except (ValueError, jsonschema_rs.ReferencingError):
        return None


@cached(LRUCache(_CACHED_BYTES, getsizeof=lambda tools: tools.size))
def tools_of(raw: bytes) -> Tools:
    return Tools(raw)
