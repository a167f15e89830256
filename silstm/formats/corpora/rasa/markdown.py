"""Rasa NLU files in Markdown, the format of Rasa 1."""

import re
from collections.abc import Iterable, Iterator

from silstm.errors import DataError
from silstm.formats.corpora.rasa.project import RasaProject
from silstm.formats.notes import quoted
from silstm.types import Example

_HEADING = re.compile(r"\s*##\s*(intent|synonym|lookup|regex)\s*[:：]\s*(.*)")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def is_rasa_markdown(lines: Iterable[str]) -> bool:
    return any(map(_HEADING.match, lines))


def read_rasa_markdown(text: str, path: str, project: RasaProject) -> Iterator[Example]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    kind = name = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        item = line[1:].strip() if line[:1] in ("-", "*", "+") else None
        if heading := _HEADING.match(line):
            kind, name = heading.groups()
            if not name:
                raise DataError.at(path, number, f"the heading has no name; write ## {kind}:name")
        elif line.startswith("##") and not line.startswith("###"):
            kind = ""
            project.ignored.add("sections other than intent, synonym and lookup")
        elif not line or line.startswith("#") or item == "" or not kind:
            continue
        elif kind == "regex":
            project.ignored.add("regexes")
        elif kind == "lookup" and item is None:
            project.follow_lookup(name, line, path)
        elif item is None:
            raise DataError.at(path, number, f"{quoted(line)} is not an item; begin it with '- '")
        elif kind == "intent":
            yield project.add(item, None, name, path, number)
        elif kind == "synonym":
            project.synonyms[item] = name
        else:
            project.lookups[name].append(item)
