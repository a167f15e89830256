"""Rasa NLU training files, in YAML and in JSON."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from silstm.errors import DataError
from silstm.formats.inline import MarkupError, split_intents
from silstm.formats.labels import rasa_entities, spans_at
from silstm.types import Entry, Example

if TYPE_CHECKING:
    from yaml import Node

log = logging.getLogger("silstm")


@dataclass
class RasaProject:
    """What a set of Rasa files holds. One file's synonyms apply to the examples of all."""

    examples: list[Example] = field(default_factory=list)
    lookups: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    synonyms: dict[str, str] = field(default_factory=dict)  # alias to value
    ignored: set[str] = field(default_factory=set)

    def add(self, text: str, entities: Any, intent: str, path: str, line: int) -> Example:
        """Add an example. `entities` is None where they are marked in the text."""
        try:
            if entities is None:
                text, entities = rasa_entities(text)
            spans = spans_at(text, entities)
        except MarkupError as error:
            raise DataError.at(path, line, str(error)) from None
        if any("role" in entity or "group" in entity for entity in entities):
            self.ignored.add("entity roles and groups")
        self.examples.append(Example(text, split_intents(intent), spans, None, path, line))
        return self.examples[-1]

    def finish(self) -> dict[str, list[Entry]]:
        """Give the spans their synonyms' values, say what is ignored, and return the thesauri."""
        # Rasa matches synonyms whatever their letter case.
        values = {alias.lower(): value for alias, value in self.synonyms.items()}
        marked: defaultdict[str, dict[str, str]] = defaultdict(dict)
        used = defaultdict(set, {slot: set(words) for slot, words in self.lookups.items()})
        for example in self.examples:
            spans = []
            for span in example.spans:
                heard = example.text[span.start : span.end]
                if span.value == heard:
                    span = span._replace(value=values.get(heard.lower(), heard))
                else:
                    marked[span.name][heard] = span.value
                used[span.name].add(span.value)
                spans.append(span)
            example.spans = tuple(spans)

        thesauri = {}
        unused = set(self.synonyms.values())
        for slot, words in used.items():
            meant = {values.get(word.lower(), word) for word in words}
            aliases = {a: value for a, value in self.synonyms.items() if value in meant}
            unused -= meant
            if entries := _entries(self.lookups.get(slot, []), aliases | marked[slot]):
                thesauri[slot] = entries
        if unused:
            self.ignored.add(f"synonyms that no entity uses ({'、'.join(sorted(unused))})")
        if self.ignored:
            log.warning("Ignored in the Rasa data: %s", "; ".join(sorted(self.ignored)))
        return thesauri


def _entries(lookup: list[str], aliases: dict[str, str]) -> list[Entry]:
    by_value = defaultdict(list)
    for alias, value in aliases.items():
        if alias != value:
            by_value[value].append(alias)
    listed = [Entry(word) for word in dict.fromkeys(lookup) if aliases.get(word, word) == word]
    return listed + [Entry(value, tuple(names), fuzzy=False) for value, names in by_value.items()]


def _mapping(node: "Node", path: str) -> list[tuple[str, "Node"]]:
    if node.tag.endswith(":map"):
        return [(str(key.value), value) for key, value in node.value]
    message = "expected keys here, such as nlu:, intent: or examples:; check the indentation"
    raise DataError.at(path, node.start_mark.line + 1, message)


def _lines(node: "Node", path: str) -> Iterator[tuple[int, str]]:
    """The items of an `examples` block or list, with their line numbers."""
    if isinstance(node.value, str):
        first = node.start_mark.line + (2 if getattr(node, "style", None) == "|" else 1)
        for number, line in enumerate(map(str.strip, node.value.split("\n")), first):
            if line and line[0] not in "-#":
                raise DataError.at(path, number, f"{line!r} is not an item; begin it with '- '")
            if line[1:] and line[0] == "-":
                yield number, line[1:].strip()
        return
    for item in node.value if node.tag.endswith(":seq") else [node]:
        text = dict(_mapping(item, path)).get("text") if item.tag.endswith(":map") else item
        if text is None or not isinstance(text.value, str):
            message = "not an example; write examples: | and under it '- ' and a text on each line"
            raise DataError.at(path, item.start_mark.line + 1, message)
        yield item.start_mark.line + 1, text.value.strip()


def _nlu_items(text: str, path: str, project: RasaProject) -> Iterator["Node"]:
    import yaml

    try:
        # Nodes keep their line numbers, and leave on, 010 and 12:30 as the strings they are.
        documents = list(yaml.compose_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        message = f"not YAML ({cause}); check the indentation, which must be spaces"
        raise DataError.at(path, mark and mark.line + 1, message) from None
    for document in documents:
        for key, section in _mapping(document, path) if document.value else []:
            if key == "nlu":
                yield from section.value if section.tag.endswith(":seq") else [section]
            elif key != "version":
                project.ignored.add(key)


def read_rasa_yaml(text: str, path: str, project: RasaProject) -> Iterator[Example]:
    for item in _nlu_items(text, path, project):
        pairs = _mapping(item, path) if item.value else []
        names = {key: node.value.strip() for key, node in pairs if isinstance(node.value, str)}
        lines = [line for key, node in pairs if key == "examples" for line in _lines(node, path)]
        if "regex" in names:
            project.ignored.add("regexes")
        elif lines and names.get("intent"):
            yield from (project.add(marked, None, names["intent"], path, n) for n, marked in lines)
        elif lines and names.get("synonym"):
            project.synonyms.update((alias, names["synonym"]) for _, alias in lines)
        elif lines and names.get("lookup"):
            project.lookups[names["lookup"]] += [word for _, word in lines]
        elif "examples" in names and not lines:
            project.ignored.add("items without examples")
        elif pairs:
            message = "an nlu item needs examples: and one of intent:, synonym: and lookup:"
            raise DataError.at(path, item.start_mark.line + 1, message)


def _text_lines(source: str, count: int) -> list[int]:
    """The line of each example's `text` key, as the JSON parser keeps no places."""
    key = re.compile(r'(?<!\\)"text"\s*:')
    lines = [n for n, line in enumerate(source.split("\n"), 1) for _ in key.finditer(line)]
    return lines if len(lines) == count else [0] * count


def read_rasa_json(data: Any, source: str, path: str, project: RasaProject) -> Iterator[Example]:
    """The examples of `data`, which is the `rasa_nlu_data` of the JSON text `source`."""
    try:
        for synonym in data.get("entity_synonyms") or []:
            project.synonyms.update((str(s), str(synonym["value"])) for s in synonym["synonyms"])
        for table in data.get("lookup_tables") or []:
            if isinstance(table["elements"], list):
                project.lookups[table["name"]] += map(str, table["elements"])
            else:
                project.ignored.add("lookup tables in other files (give them as --thesauri)")
        if data.get("regex_features"):
            project.ignored.add("regexes")
        records = data.get("common_examples") or []
        for record, line in zip(records, _text_lines(source, len(records)), strict=True):
            if record.get("intent") in (None, "") or record["text"] is None:
                project.ignored.add("examples without an intent or a text")
                continue
            entities = record.get("entities") or None
            yield project.add(str(record["text"]), entities, str(record["intent"]), path, line)
    except (AttributeError, KeyError, TypeError) as error:
        cause = f"an item lacks {error}" if isinstance(error, KeyError) else "an item is misshapen"
        message = f"{cause}; rasa_nlu_data needs common_examples, each with a text and an intent"
        raise DataError.at(path, None, message) from error
