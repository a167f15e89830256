"""Rasa NLU files in YAML."""

from collections.abc import Iterator

from yaml import Node

from silstm.errors import DataError
from silstm.formats.corpora.rasa.project import RasaProject
from silstm.formats.notes import quoted
from silstm.types import Example


def _mapping(node: Node, path: str) -> list[tuple[str, Node]]:
    if node.tag.endswith(":map"):
        return [(key.value, value) for key, value in node.value if isinstance(key.value, str)]
    message = "expected keys here, such as nlu:, intent: or examples:; check the indentation"
    raise DataError.at(path, node.start_mark.line + 1, message)


def _lines(node: Node, path: str) -> Iterator[tuple[int, str]]:
    """The items of an `examples` block or list, with their line numbers."""
    if isinstance(node.value, str):
        first = node.start_mark.line + (2 if getattr(node, "style", None) == "|" else 1)
        for number, line in enumerate(map(str.strip, node.value.split("\n")), first):
            if line and line[0] not in "-#":
                raise DataError.at(
                    path, number, f"{quoted(line)} is not an item; begin it with '- '"
                )
            if line[1:] and line[0] == "-":
                yield number, line[1:].strip()
        return
    for item in node.value if node.tag.endswith(":seq") else [node]:
        text = dict(_mapping(item, path)).get("text") if item.tag.endswith(":map") else item
        if text is None or not isinstance(text.value, str):
            message = "not an example; write examples: | and under it '- ' and a text on each line"
            raise DataError.at(path, item.start_mark.line + 1, message)
        yield item.start_mark.line + 1, text.value.strip()


def _nlu_items(documents: list[Node], path: str, project: RasaProject) -> Iterator[Node]:
    for document in documents:
        for key, section in _mapping(document, path) if document.value else []:
            if key == "nlu":
                yield from section.value if section.tag.endswith(":seq") else [section]
            elif key != "version":
                project.ignored.add(key[:80])


def read_rasa_yaml(documents: list[Node], path: str, project: RasaProject) -> Iterator[Example]:
    for item in _nlu_items(documents, path, project):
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
