"""Recognising a file's format, and reading it as a corpus or as a stream of turns."""

import logging
import re
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from silstm.errors import DataError, UsageError
from silstm.files import StrPath
from silstm.formats.delimited import read_delimited
from silstm.formats.jsonl import load_json, read_jsonl, read_record
from silstm.formats.labels import Markup
from silstm.formats.rasa import RasaProject, read_rasa_json, read_rasa_yaml
from silstm.formats.rows import Items
from silstm.formats.source import STDIN, open_source, read_lines, source_name
from silstm.formats.tagged import SEQ_FILES, is_tagged, read_seq_folder, read_tagged
from silstm.formats.xlsx import SIGNATURES, read_workbook
from silstm.types import Corpus, Example

_is_data_file = re.compile(
    r"(?!readme|licen[sc]e).*\.(txt|tsv|csv|xlsx?|ods|jsonl?|ndjson|ya?ml|bio|bioes|conll)", re.I
).fullmatch
_opens_json = re.compile(r'\{\s*("|$)|\[\s*(\{|$)').match

log = logging.getLogger("silstm")


def _apart(examples: Iterable[Example]) -> Items:
    """The examples of a format without sessions, each on its own."""
    for example in examples:
        yield example
        yield None


@dataclass
class _Reader:
    mode: Markup
    rasa: RasaProject = field(default_factory=RasaProject)
    tagged: int = 0  # files
    only_file: bool = False

    def items(self, path: StrPath) -> Items:
        name = source_name(path)
        if path != STDIN and Path(path, SEQ_FILES[0]).is_file():
            self.tagged += 1
            yield from _apart(read_seq_folder(Path(path)))
            return
        with open_source(path) as stream:
            if stream.peek().startswith(SIGNATURES):
                yield from read_workbook(stream.read(), name, self.mode)
            else:
                yield from self._text_items(*read_lines(stream), name)

    def _text_items(self, head: list[str], lines: Iterator[str], name: str) -> Items:
        first = next(filter(None, map(str.strip, head)), "")
        suffix = Path(name).suffix.lower()
        if suffix in (".yml", ".yaml") or any(line.rstrip() == "nlu:" for line in head):
            return self._rasa_items(read_rasa_yaml("".join(lines), name, self.rasa))
        if (_opens_json(first) and not first.endswith("}")) or '"rasa_nlu_data"' in first:
            return self._json_items("".join(lines), name)
        if _opens_json(first) or suffix in (".json", ".jsonl", ".ndjson"):
            return read_jsonl(lines, name, self.mode)
        if any(line.startswith("## intent:") for line in head):
            message = "Rasa's Markdown is not read; make it YAML with: rasa data convert nlu"
            raise DataError.at(name, None, message)
        if is_tagged(head):
            self.tagged += 1
            return _apart(read_tagged(lines, name))
        return read_delimited(head, lines, name, self.mode)

    def _rasa_items(self, examples: Iterable[Example]) -> Items:
        examples = list(examples)
        if self.only_file:
            self.rasa.finish()
        return _apart(examples)

    def _json_items(self, source: str, name: str) -> Items:
        document = load_json(source, name)
        if isinstance(document, dict) and "rasa_nlu_data" in document:
            return self._rasa_items(
                read_rasa_json(document["rasa_nlu_data"], source, name, self.rasa)
            )
        records = document if isinstance(document, list) else [document]
        # An array has no lines to speak of, so its records are counted instead.
        return (read_record(record, name, n, self.mode) for n, record in enumerate(records, 1))


def _in_sessions(items: Items) -> Generator[Example, None, None]:
    """Number the sessions that have no id."""
    count = 0
    current = None
    for example in items:
        if example is None:
            current = None
            continue
        if example.session is None:
            if current is None:
                count += 1
                current = str(count)
            example.session = current
        yield example


def read_turns(path: StrPath, *, slots: bool = True) -> Generator[Example, None, None]:
    """Stream the turns of a file, or of standard input for "-". Each has a session id.

    Labels are optional. `slots=False` passes over the markup, which is faster.
    """
    return _in_sessions(
        _Reader(Markup.STRICT if slots else Markup.SKIP, only_file=True).items(path)
    )


def _files(path: Path) -> list[Path]:
    """The data files at a path. A `seq.in` folder counts as one."""
    if path.name in SEQ_FILES and (path.parent / SEQ_FILES[0]).is_file():
        return [path.parent]
    if not path.is_dir() or (path / SEQ_FILES[0]).is_file():
        return [path]
    return [
        file
        for child in sorted(path.iterdir())
        if not child.name.startswith((".", "~$", "__")) and child.name != "thesauri"
        if child.is_dir() or _is_data_file(child.name)
        for file in _files(child)
    ]


def _labelled(items: Items, *, lenient: bool) -> list[Example]:
    """One file's examples, with sessions only if it shows any."""
    everything = list(items)
    has_ids = any(example and example.session for example in everything)
    examples = list(_in_sessions(iter(everything)))
    for example in examples:
        if example.intents is None:
            message = (
                "this turn has no intent; give each turn as id, text, intent and markup between "
                "tabs, or add a header that names a text and an intent column"
            )
            raise DataError.at(example.path, example.line, message)
    if not lenient and (empty := [example for example in examples if not example.intents]):
        message = "%s, line %d: an empty intent counts as out of scope (%d in this file)"
        log.warning(message, empty[0].path, empty[0].line, len(empty))
    count = len({(example.path, example.session) for example in examples})
    # Ids that never repeat number the rows; they say nothing of what follows what.
    if 1 < count == len(examples) or (not has_ids and count == len({e.path for e in examples})):
        for example in examples:
            example.session = None
    return examples


def _keep_apart(files: list[list[Example]]) -> None:
    """Rename the sessions whose id an earlier file or sheet has used."""
    owners: dict[str, tuple[int, str]] = {}
    for number, examples in enumerate(files, 1):
        for example in examples:
            owner = (number, example.path)
            while example.session and owners.setdefault(example.session, owner) != owner:
                example.session += f"@{number}"


def read_corpus(paths: Iterable[StrPath] | StrPath, *, lenient: bool = False) -> Corpus:
    """Read labelled files, and folders of them, in any of the formats.

    `lenient` is for a system's predictions: malformed markup counts as no slots.
    """
    given = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    if not given:
        raise UsageError("no data; give at least one labelled file or folder")
    reader = _Reader(Markup.LENIENT if lenient else Markup.STRICT)
    files = []
    for path in given:
        found = _files(path)
        if len(found) > 1:
            log.info("%s: reading %s", path, ", ".join(str(f.relative_to(path)) for f in found))
        files += [_labelled(reader.items(file), lenient=lenient) for file in found]
        if not found:
            raise DataError.at(path, None, "holds no data files; give a folder of labelled files")
    _keep_apart(files)
    examples = [example for examples in files for example in examples]
    if not examples:
        raise DataError.at(given[0], None, "holds no examples; give a file of labelled turns")
    return Corpus(examples, reader.rasa.finish(), reader.tagged == sum(map(bool, files)))
