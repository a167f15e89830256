"""A YAML or JSON file as mappings, lists and text, each of which knows its line.

Every scalar stays text, so `on`, `no` and `007` mean what they say.
"""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, TypeVar

from silstm.errors import DataError
from silstm.files import StrPath, read_text

_DEEPEST = 32
_MOST_REPEATED = 100_000  # the items that aliases may stand for, in all
_NULLS = ("", "~", "null")
_QUOTE = "put a template in quotes if it starts with [ or {"
# JSON writes an emoji as two escapes, which YAML does not allow.
_SURROGATE_PAIR = re.compile(r"(?<!\\)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Item:
    path = ""
    line = 0
    size = 1  # in items, with aliases written out

    def error(self, message: str) -> DataError:
        return DataError.at(self.path, self.line, message)


class Text(Item, str):
    pass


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


def as_fields(item: Any, what: str) -> Fields:
    if item == "":
        return placed(Fields(), item.path, item.line)
    if not isinstance(item, Fields):
        raise item.error(f"{what} must be a mapping, with `key: value` lines")
    return item


def as_items(item: Any, what: str) -> Items:
    if item == "":
        return placed(Items(), item.path, item.line)
    if not isinstance(item, Items):
        raise item.error(f"{what} must be a list, with `- ` before each item")
    return item


def as_text(item: Any, what: str) -> Text:
    if not isinstance(item, Text):
        raise item.error(f"{what} must be text; {_QUOTE}")
    return item


class _Builder:
    """Works from the parser's events, so that limits apply before the whole file is composed."""

    def __init__(self, events: Iterator[Any], path: str) -> None:
        self._events, self._path = events, path
        self._anchors: dict[str, Item] = {}
        self._repeated = 0

    def item(self, event: Any, depth: int = 0) -> Item:
        kind, line = type(event).__name__, event.start_mark.line + 1
        if kind == "AliasEvent":
            return self._alias(event.anchor, line)
        if depth > _DEEPEST:
            raise DataError.at(self._path, line, f"nested more than {_DEEPEST} levels deep")
        item: Item
        if kind == "ScalarEvent":
            item = Text("" if not event.style and event.value in _NULLS else event.value)
        else:
            children = []
            while not type(child := next(self._events)).__name__.endswith("EndEvent"):
                children.append(self.item(child, depth + 1))
            item = Items(children) if kind == "SequenceStartEvent" else _paired(children)
            item.size = 1 + sum(child.size for child in children)
        if event.anchor:
            self._anchors[event.anchor] = item
        return placed(item, self._path, line)

    def _alias(self, anchor: str, line: int) -> Item:
        if anchor not in self._anchors:
            message = f"the alias *{anchor:.40} has no finished anchor above it"
            raise DataError.at(self._path, line, message)
        self._repeated += self._anchors[anchor].size
        if self._repeated > _MOST_REPEATED:
            message = f"aliases repeat more than {_MOST_REPEATED:,} items; use expansion rules"
            raise DataError.at(self._path, line, message)
        return self._anchors[anchor]


def _paired(children: list[Item]) -> Fields:
    own, inherited = Fields(), Fields()
    for name, value in zip(children[::2], children[1::2], strict=True):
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
    import yaml

    source = _SURROGATE_PAIR.sub(lambda pair: json.loads(f'"{pair[0]}"'), read_text(path))
    documents = []
    try:
        events = yaml.parse(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        builder = _Builder(events, str(path))
        for event in events:
            if isinstance(event, yaml.NodeEvent) and (item := builder.item(event)) != Text():
                documents.append(item)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        message = f"not valid YAML or JSON ({error.problem}); {_QUOTE}"
        raise DataError.at(path, line, message) from None
    except yaml.YAMLError:
        control = yaml.reader.Reader.NON_PRINTABLE.search(source)
        line = source.count("\n", 0, control.start()) + 1 if control else None
        raise DataError.at(path, line, "holds a control character; delete it") from None
    if len(documents) > 1:
        raise documents[1].error("a second YAML document; put it in a file of its own")
    return as_fields(documents[0] if documents else placed(Text(), str(path), 0), "the file")


def write_document(document: dict[str, Any]) -> str:
    """JSON that `read_document` reads back."""
    text = json.dumps(document, ensure_ascii=False, indent=1)
    return _NOT_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"
