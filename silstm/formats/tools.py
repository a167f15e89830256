"""Functions as they are described to an LLM: OpenAI's `tools`, or MCP's `tools/list`."""

from contextlib import suppress
from itertools import count
from typing import Any, NoReturn
from urllib.parse import unquote

import orjson

from silstm.errors import DataError
from silstm.files import StrPath, read_text
from silstm.formats.notes import quoted
from silstm.formats.source import load_json
from silstm.types import Tool

_SCHEMA_KEYS = ("parameters", "inputSchema", "input_schema")
_MOST_NODES = 100_000  # of one schema; references to references can multiply without bound


def listed_tools(document: Any) -> list[Any] | None:
    """The items of a list of tools, bare or wrapped, or None if the document is something else."""
    if isinstance(document, dict) and "text" not in document:
        found = document.get("tools", document.get("functions"))
        if isinstance(found, str) and found.startswith("[{"):  # as ShareGPT's files have them
            with suppress(orjson.JSONDecodeError):
                found = orjson.loads(found)
        return found if isinstance(found, list) else listed_tools(document.get("result"))
    first = document[0] if isinstance(document, list) and document else None
    if not isinstance(first, dict) or "text" in first:
        return None
    is_named = "name" in first and first.keys() & {"description", *_SCHEMA_KEYS}
    return document if is_named or "function" in first or first.get("type") == "function" else None


def _refuse(reference: str) -> NoReturn:
    raise ValueError(f"$ref {quoted(reference)} is not in this schema; put its target under $defs")


def _inlined(root: dict[str, Any]) -> dict[str, Any]:
    """A schema with each `$ref` replaced by its target. A type within itself allows anything."""
    nodes = count()

    def target(reference: str) -> dict[str, Any]:
        base, *steps = (s.replace("~1", "/").replace("~0", "~") for s in reference.split("/"))
        found: Any = root
        try:
            for step in steps:
                found = found[int(step) if isinstance(found, list) else unquote(step)]
            return dict(found) if base == "#" else _refuse(reference)
        except (LookupError, TypeError):
            _refuse(reference)

    def inline(node: Any, within: tuple[str, ...]) -> Any:
        if next(nodes) > _MOST_NODES:
            raise ValueError(f"its schema has over {_MOST_NODES:,} parts; make it simpler")
        if isinstance(node, list):
            return [inline(item, within) for item in node]
        if not isinstance(node, dict):
            return node
        if isinstance(only := node.get("allOf"), list) and len(only) == 1 and "$ref" in only[0]:
            node = only[0] | {key: node[key] for key in node if key != "allOf"}  # pydantic 1
        reference = node.get("$ref")
        own = {key: inline(value, within) for key, value in node.items()}
        if not isinstance(reference, str):
            return own
        del own["$ref"]
        return own if reference in within else inline(target(reference), (*within, reference)) | own

    schema = {key: value for key, value in root.items() if key not in ("$defs", "definitions")}
    return dict(inline(schema, ("#",)))


def read_tool(item: Any) -> Tool | None:
    """A function, or None for a tool of another type. A broken one raises `ValueError`."""
    import jsonschema_rs

    is_other = isinstance(item, dict) and item.get("type", "function") != "function"
    if is_other and not item.keys() & {"function", *_SCHEMA_KEYS}:
        return None
    function = item.get("function", item) if isinstance(item, dict) else None
    if not isinstance(function, dict) or not isinstance(name := function.get("name"), str):
        raise ValueError('it has no name; write {"name": ..., "parameters": {...}}')
    given: Any = next(filter(None, map(function.get, _SCHEMA_KEYS)), {"properties": {}})
    if not name.strip() or not isinstance(given, dict) or given.get("type", "object") != "object":
        raise ValueError('it needs a name, and parameters that are a schema of "type": "object"')
    try:
        schema = {"type": "object"} | _inlined(given)
        if "//json-schema.org/draft" not in str(schema.get("$schema")):
            schema.pop("$schema", None)
        jsonschema_rs.validator_for(schema, retriever=_refuse)
    except jsonschema_rs.ValidationError as error:
        place = ".".join(map(str, ["parameters", *error.instance_path]))
        raise ValueError(f"{place} is not valid JSON Schema: {error.message:.200}") from None
    except (RecursionError, TypeError, jsonschema_rs.ReferencingError) as error:
        raise ValueError(f"its parameters are not valid JSON Schema: {error!s:.200}") from None
    return Tool(name.strip(), str(function.get("description") or ""), schema)


def read_tools(path: StrPath) -> list[Tool]:
    """The functions of a tools file, with their schemas' references inlined."""
    document = load_json(read_text(path), str(path))
    items = document if isinstance(document, list) else listed_tools(document)
    tools: dict[str, Tool] = {}
    for number, item in enumerate(items or [], 1):
        try:
            if (tool := read_tool(item)) and tools.setdefault(tool.name, tool) != tool:
                raise ValueError("an earlier tool has the same name; rename one of them")
        except ValueError as error:
            function = item.get("function", item) if isinstance(item, dict) else None
            name = function.get("name") if isinstance(function, dict) else None
            place = f"tool {number} ({quoted(name)})" if name else f"tool {number}"
            raise DataError.at(path, None, f"{place}: {error}") from None
    if not tools:
        message = "holds no functions; give OpenAI's tools list, or the result of MCP's tools/list"
        raise DataError.at(path, None, message)
    return list(tools.values())
