"""A YAML or JSON file as mappings, lists and text, each of which knows its line.

A scalar is a number or a truth value only where JSON would write it so: `on` and `007` are text.
"""

import json
import re
from difflib import get_close_matches
from functools import partial
from typing import Any, TypeVar

from silstm.errors import DataError
from silstm.files import StrPath, read_text

_NULLS = ("", "~", "null")
_QUOTE = "put a template in quotes if it starts with [ or {"
_JSON_SCALAR = re.compile(r"true|false|-?(?:0|[1-9][0-9]{0,17})(?:\.(?:0|[0-9]{0,9}[1-9]))?")


class Item:
    path = ""
    line = 0

    def error(self, message: str) -> DataError:
        return DataError.at(self.path, self.line, message)


class Text(Item, str):
    is_bare = False  # whether it had no quotes


class Items(Item, list[Any]):
    pass


class Fields(Item, dict[Text, Any]):
    def field(self, key: str) -> Any:
        """The value of a key, or empty text at this line if it is missing."""
        return self.get(Text(key), placed(Text(), self.path, self.line))

    def refuse_misspelt(self, *known: str) -> None:
        """Other keys are allowed, since Home Assistant keeps data of its own in these files."""
        for key in self.keys() - known:
            if close := get_close_matches(key, known, 1, cutoff=0.8):
                raise key.error(f"unknown key `{key}`; did you mean `{close[0]}`?")


T = TypeVar("T", bound=Item)


def placed(item: T, path: str, line: int) -> T:
    item.path, item.line = path, line
    return item


def _shaped(kind: type[T], shape: str, item: Any, what: str) -> T:
    if item == "" and kind is not Text:
        return placed(kind(), item.path, item.line)
    if not isinstance(item, kind):
        raise item.error(f"{what} must be {shape}")
    return item


as_fields = partial(_shaped, Fields, "a mapping, with `key: value` lines")
as_items = partial(_shaped, Items, "a list, with `- ` before each item")
as_text = partial(_shaped, Text, f"text; {_QUOTE}")


def as_json(item: Any) -> Any:
    if isinstance(item, Text):
        is_typed = item.is_bare and _JSON_SCALAR.fullmatch(item.lower())
        return json.loads(item.lower()) if is_typed else str(item)
    if isinstance(item, dict):
        return {str(key): as_json(value) for key, value in item.items()}
    return list(map(as_json, item)) if isinstance(item, list) else item


def _item(node: Any, path: str) -> Item:
    item: Item
    if node.id == "scalar":
        item = Text("" if not node.style and node.value in _NULLS else node.value)
        item.is_bare = not node.style
    elif node.id == "sequence":
        item = Items(_item(child, path) for child in node.value)
    else:
        item = _paired([(_item(key, path), _item(value, path)) for key, value in node.value])
    return placed(item, path, node.start_mark.line + 1)


def _paired(pairs: list[tuple[Item, Item]]) -> Fields:
    own, inherited = Fields(), Fields()
    for name, value in pairs:
        key = as_text(name, "a key")
        if key in own:
            raise key.error(f"the key `{key:.40}` appears twice; join the two")
        if key == "<<":
            for parent in reversed(value) if isinstance(value, Items) else [value]:
                inherited.update(as_fields(parent, "what `<<` merges"))
        else:
            own[key] = value
    return Fields(inherited | own)


def read_document(path: StrPath) -> Fields:
    from silstm.formats.yaml_nodes import yaml_documents

    nodes = yaml_documents(read_text(path), str(path), f"indent with plain spaces, and {_QUOTE}")
    documents = [item for node in nodes if (item := _item(node, str(path)))]
    if not documents:
        raise DataError.at(path, None, "holds no templates; write them under `intents:`")
    if len(documents) > 1:
        raise documents[1].error("a second YAML document; put it in a file of its own")
    return as_fields(documents[0], "the file")
