"""What Rasa's NLU files hold in any of their formats, and the JSON one."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from silstm.errors import DataError
from silstm.files import read_text
from silstm.formats.spans.markup import MarkupError
from silstm.formats.spans.notations import rasa_entities
from silstm.formats.spans.offsets import spans_at
from silstm.types import Entry, Example

_INTENT_SEPARATOR = re.compile(r"(?<=[^+])\+(?=[^+])")  # not the signs of ask_c++

log = logging.getLogger("silstm")


@dataclass
class RasaProject:
    """What a set of Rasa files holds. One file's synonyms apply to the examples of all."""

    examples: list[Example] = field(default_factory=list)
    lookups: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    synonyms: dict[str, str] = field(default_factory=dict)  # alias to value
    lookup_files: set[Path] = field(default_factory=set)
    ignored: set[str] = field(default_factory=set)

    def add(self, text: str, entities: Any, intent: str, path: str, line: int) -> Example:
        """Add an example. `entities` is None where they are marked in the text."""
        try:
            if entities is None:
                text, entities = rasa_entities(text)
            spans = spans_at(text, self._first_of_each_place(entities))
        except MarkupError as error:
            raise DataError.at(path, line, str(error)) from None
        if any(entity.get("group") for entity in entities):
            self.ignored.add("entity groups")
        intents = tuple(name.strip() for name in _INTENT_SEPARATOR.split(intent))
        self.examples.append(Example(text, intents, spans, None, path, line))
        return self.examples[-1]

    def _first_of_each_place(self, entities: list[dict[str, Any]]) -> list[dict[str, Any]]:
        places: dict[object, dict[str, Any]] = {}
        for entity in entities:
            place = entity.get("start", id(entity)), entity.get("end")
            if places.setdefault(place, entity) is not entity:
                self.ignored.add("all but the first of several entities on the same words")
        return list(places.values())

    def add_lookup_file(self, slot: str, file: Path) -> None:
        self.lookup_files.add(file.resolve())
        self.lookups[slot] += filter(None, map(str.strip, read_text(file).split("\n")))

    def follow_lookup(self, slot: str, written: str, path: str) -> None:
        """Read the lookup table that the file at `path` names, if it lies in or under its folder.

        Rasa's paths start at the project's root, so each tail of the path is tried.
        """
        folder = Path(path).parent.resolve()
        steps = written.replace("\\", "/").replace("\0", "").split("/")
        for skipped in range(len(steps)):
            file = folder.joinpath(*steps[skipped:]).resolve()
            if folder in file.parents and file.is_file():
                self.add_lookup_file(slot, file)
                return
        self.ignored.add(f"the lookup table {written:.80}, which is not in the data's folder")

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
                project.follow_lookup(table["name"], str(table["elements"]), path)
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
