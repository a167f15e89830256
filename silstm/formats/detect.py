"""Recognising a file's format, and handing it to its reader."""

import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from silstm.files import StrPath
from silstm.formats.corpora.conll import (
    SEQ_FILES,
    is_conll,
    is_tagged,
    read_conll,
    read_seq_folder,
    read_tagged,
)
from silstm.formats.corpora.json import read_document, read_jsonl
from silstm.formats.corpora.rasa.markdown import is_rasa_markdown, read_rasa_markdown
from silstm.formats.corpora.rasa.project import RasaProject, read_rasa_json
from silstm.formats.fields import roles
from silstm.formats.notes import Markup, Notes
from silstm.formats.records import Items
from silstm.formats.source import STDIN, load_json, open_source, read_lines, source_name
from silstm.formats.tabular.delimited import read_delimited
from silstm.formats.tabular.tables import SEPARATORS
from silstm.formats.tabular.xlsx import SIGNATURES, read_workbook
from silstm.types import Example, Tool

if TYPE_CHECKING:
    from yaml import Node

_opens_json = re.compile(r'\{\s*("|$)|\[\s*(\{|$)').match
_MOST_TITLES = 10  # lines
_YAML_SECTIONS = ("nlu:", "intents:")
_TEMPLATE_PARTS = {"lists", "expansion_rules", "skip_words"}


def apart(examples: Iterable[Example]) -> Items:
    """The examples of a format without sessions, each on its own."""
    for example in examples:
        yield example
        yield None


def _noted(examples: Iterable[Example], notes: Notes) -> Iterator[Example]:
    for example in examples:
        if example.intents == ():
            notes.empty_intent(example.line)
        yield example


def _outline(node: "Node", depth: int = 3) -> dict[str, Any] | None:
    """The keys of a YAML mapping, and of the mappings in it."""
    if not depth or not node.tag.endswith(":map"):
        return None
    return {k.value: _outline(v, depth - 1) for k, v in node.value if isinstance(k.value, str)}


def _holds_templates(document: Any) -> bool:
    """Whether a document is in hassil's format. A Rasa domain has `intents` too, as a list."""
    if not isinstance(document, dict) or document.keys() & {"nlu", "text"}:
        return False
    intents = document.get("intents")
    bodies = intents.values() if isinstance(intents, dict) else []
    has_sentences = any(isinstance(body, dict) and "data" in body for body in bodies)
    return has_sentences or bool(document.keys() & _TEMPLATE_PARTS)


def _opens_document(line: str) -> bool:
    """Whether a first line of JSON is a whole file's document, and not one record of many."""
    if not line.endswith("}") or '"rasa_nlu_data"' in line:
        return True
    try:
        return _holds_templates(orjson.loads(line))
    except orjson.JSONDecodeError:
        return line.startswith("[")


def _has_header(head: list[str]) -> bool:
    return any(len(roles(re.split(f"[{SEPARATORS}]", line))) > 1 for line in head[:_MOST_TITLES])


@dataclass
class Reader:
    """Reads files in any format, and gathers what they hold besides examples."""

    mode: Markup
    rasa: RasaProject = field(default_factory=RasaProject)
    tagged: int = 0  # files
    templates: list[str] = field(default_factory=list)
    only_file: bool = False
    tools: dict[str, Tool] = field(default_factory=dict)
    with_slot_field: set[StrPath] = field(default_factory=set)  # files

    def items(self, path: StrPath) -> Generator[Example | None, None, None]:
        notes = Notes(source_name(path), self.mode, labelled_only=not self.only_file)
        if path != STDIN and Path(path, SEQ_FILES[0]).is_file():
            yield from self._tagged_items(read_seq_folder(Path(path)), notes)
        else:
            with open_source(path) as stream:
                if stream.peek().startswith(SIGNATURES):
                    yield from read_workbook(stream.read(), notes)
                else:
                    yield from self._text_items(*read_lines(stream, path), notes)
        notes.finish()
        self.tools |= {tool.name: tool for tool in notes.tools.values() if tool}
        if notes.has_slot_field:
            self.with_slot_field.add(path)

    def _text_items(self, head: list[str], lines: Iterator[str], notes: Notes) -> Items:
        first = next(filter(None, map(str.strip, head)), "")
        name, suffix = notes.path, Path(notes.path).suffix.lower()
        if suffix in (".yml", ".yaml") or any(line.rstrip() in _YAML_SECTIONS for line in head):
            return self._yaml_items("".join(lines), notes)
        is_lines = suffix in (".jsonl", ".ndjson") and all(
            line.startswith(first[:2]) for line in head if line.strip()
        )
        if _opens_json(first) and _opens_document(first) and not (is_lines and head[1:]):
            return self._json_items("".join(lines), notes)
        if _opens_json(first) or suffix in (".json", ".jsonl", ".ndjson"):
            return read_jsonl(lines, notes)
        if is_rasa_markdown(head):
            return self._rasa_items(read_rasa_markdown("".join(lines), name, self.rasa), notes)
        if _has_header(head):  # a table's column of tags is not a tagged corpus
            return read_delimited(head, lines, notes)
        if is_conll(head):
            return self._tagged_items(read_conll(lines, name), notes)
        if is_tagged(head):
            return self._tagged_items(read_tagged(lines, name), notes)
        return read_delimited(head, lines, notes)

    def _tagged_items(self, examples: Iterable[Example], notes: Notes) -> Items:
        self.tagged += 1
        notes.has_slot_field = True
        return apart(_noted(examples, notes))

    def _rasa_items(self, examples: Iterable[Example], notes: Notes) -> Items:
        examples = list(examples)
        if self.only_file:
            self.rasa.finish()
        return apart(_noted(examples, notes))

    def _yaml_items(self, source: str, notes: Notes) -> Items:
        from silstm.formats.corpora.rasa.yaml import read_rasa_yaml
        from silstm.formats.yaml_nodes import yaml_documents

        name = notes.path
        documents = yaml_documents(source, name, "check the indentation, which must be spaces")
        outlines = [_outline(document) or {} for document in documents]
        # OHF-Voice/intents has the `data` of one intent in each file.
        if any(_holds_templates(keys) or {"language", "data"} <= keys.keys() for keys in outlines):
            self.templates.append(name)
            return iter(())
        return self._rasa_items(read_rasa_yaml(documents, name, self.rasa), notes)

    def _json_items(self, source: str, notes: Notes) -> Items:
        document = load_json(source, notes.path)
        if _holds_templates(document):
            self.templates.append(notes.path)
            return iter(())
        if isinstance(document, dict) and "rasa_nlu_data" in document:
            data = document["rasa_nlu_data"]
            return self._rasa_items(read_rasa_json(data, source, notes.path, self.rasa), notes)
        return read_document(document, notes)
