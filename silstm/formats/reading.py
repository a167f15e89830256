"""Reading files as a corpus, or one as a stream of turns."""

import logging
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, dropwhile, groupby, islice
from os import PathLike
from pathlib import Path

from silstm.errors import DataError, UsageError
from silstm.files import StrPath, read_bytes
from silstm.formats.corpora.conll import SEQ_FILES
from silstm.formats.corpora.rasa.markdown import is_rasa_markdown
from silstm.formats.detect import Reader, apart
from silstm.formats.notes import Markup
from silstm.formats.records import Items
from silstm.formats.source import STDIN
from silstm.formats.spans.notations import NONE
from silstm.types import Corpus, Example

_is_data_file = re.compile(
    r"(?!readme|licen[sc]e).*\.(txt|tsv|csv|xlsx?|ods|jsonl?|ndjson|ya?ml|bio|bioes|conll|md)", re.I
).fullmatch
_LONGEST_SESSION = 4096  # turns that are looked through for a blank line

log = logging.getLogger("silstm")


def _in_sessions(items: Items) -> Generator[Example, None, None]:
    """Number the sessions that have no id. Among turns with ids, a labelled one stands alone."""
    count, current, has_ids = 0, None, False
    for number, example in enumerate(items):
        if example is None:
            current = None
            continue
        has_ids |= example.session is not None
        is_alone = has_ids and example.session is None and example.intents is not None
        if is_alone or example.session == NONE:
            example.session = f"{NONE}{number}"
        elif example.session is None:
            if current is None:
                count += 1
                current = str(count)
            example.session = current
        yield example


def _blanks_end_sessions(items: list[Example | None]) -> bool:
    """Whether the blank lines among labelled turns part dialogs, rather than tidy a list.

    Dialogs are short and many, and the turns of one are not all of one intent.
    """
    runs = [[*filter(None, run)] for is_turn, run in groupby(items, bool) if is_turn]
    blanks = len(runs) - len({run[0].path for run in runs})  # a sheet's end is no blank line
    is_mixed = any(len({example.intents for example in run}) > 1 for run in runs)
    are_short = sum(map(len, runs)) < len(runs) * 2 * blanks
    if is_mixed and blanks and not are_short and not runs[0][0].session:
        log.info("%s: too few blank lines to mark sessions; for those, give ids", runs[0][0].path)
    return is_mixed and are_short


def _alone_if_sessionless(items: Items) -> Items:
    """Labelled examples that show no sessions stand alone, as they do in a corpus."""
    head = list(islice(items := dropwhile(lambda item: item is None, items), 1))
    if head and head[0] and head[0].intents is not None and head[0].session is None:
        head += islice(items, _LONGEST_SESSION)
        if not _blanks_end_sessions(head):
            head[0].session = NONE if any(e and e.session for e in head) else None
            return apart(filter(None, chain(head, items)))
    return chain(head, items)


class Turns(Iterator[Example]):
    """A file's turns, read as they are asked for."""

    def __init__(self, path: StrPath, mode: Markup) -> None:
        self._reader = Reader(mode, only_file=True)
        self._examples = self._read(path)

    def _read(self, path: StrPath) -> Generator[Example, None, None]:
        is_pipe = path == STDIN or not Path(path).is_file()  # which is not waited on
        with closing(self._reader.items(path)) as items:
            yield from _in_sessions(items if is_pipe else _alone_if_sessionless(items))
        if self._reader.templates:
            raise DataError.at(
                path, None, "holds templates, not turns; give it to --data or --rules"
            )

    @property
    def tagged(self) -> bool:
        """As `Corpus.tagged`, once a turn has been read."""
        return self._reader.tagged > 0

    def __iter__(self) -> Iterator[Example]:
        return self._examples

    def __next__(self) -> Example:
        return next(self._examples)

    def close(self) -> None:
        self._examples.close()


def read_turns(path: StrPath, *, slots: bool = True) -> Turns:
    """Stream the turns of a file, or of standard input for "-". Each has a session id.

    Labels are optional. `slots=False` passes over the markup, which is faster.
    """
    return Turns(path, Markup.STRICT if slots else Markup.SKIP)


def _is_other_markdown(path: Path) -> bool:
    return path.suffix.lower() == ".md" and not is_rasa_markdown(
        read_bytes(path).replace(b"\0", b"").decode("ascii", "ignore").splitlines()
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
        if child.is_dir() or (_is_data_file(child.name) and not _is_other_markdown(child))
        for file in _files(child)
    ]


def _labelled(items: Items) -> list[Example]:
    """One file's examples, with sessions only if it shows any."""
    everything = list(items)
    examples = list(filter(None, everything))
    has_alone = any(example.session == NONE for example in examples)
    if not _blanks_end_sessions(everything):
        for example in examples:
            example.session = example.session or NONE
    examples = list(_in_sessions(iter(everything)))
    for example in examples:
        if example.intents is None:
            message = (
                "this turn has no intent; give each turn as id, text, intent and markup between "
                "tabs, or add a header that names a text and an intent column"
            )
            raise DataError.at(example.path, example.line, message)
    places = [(example.path, example.session) for example in examples]
    # Ids that never repeat number the rows; they say nothing of what follows what.
    is_numbered = 1 < len(set(places)) == len(examples) and not has_alone
    last = {places[at]: at for at, example in enumerate(examples) if not example.context_only}
    for example in examples:
        if is_numbered or str(example.session).startswith(NONE):
            example.session = None
    return [example for at, example in enumerate(examples) if at <= last.get(places[at], -1)]


def _keep_apart(files: list[list[Example]]) -> None:
    """Rename the sessions whose id an earlier file or sheet has used."""
    owners: dict[str, tuple[int, str]] = {}
    for number, examples in enumerate(files, 1):
        for example in examples:
            owner = (number, example.path)
            while example.session and owners.setdefault(example.session, owner) != owner:
                example.session += f"@{number}"


def _is_plain_list(file: Path) -> bool:
    with closing(Reader(Markup.SKIP).items(file)) as items:
        first = next(filter(None, items), None)
    return first is None or (first.intents is None and first.session is None)


def _is_lookup_table(file: Path, reader: Reader) -> bool:
    """Take a plain list among Rasa's files as the thesaurus that its name says."""
    rasa = reader.rasa
    if file.resolve() in rasa.lookup_files:
        return True
    if not rasa.examples or not _is_plain_list(file):
        return False
    slots = {span.name for example in rasa.examples for span in example.spans}
    if file.stem in slots or "lookup" in f"{file.parent.name}/{file.stem}".lower():
        rasa.add_lookup_file(file.stem, file)
    else:
        rasa.ignored.add(f"{file.name}, a list that is not named after an entity")
    return True


def _read_folder(found: list[Path], reader: Reader) -> dict[Path, list[Example]]:
    """Each file's examples. Text files come last, as Rasa's files may name them as lists."""
    read = {}
    for file in sorted(found, key=lambda file: file.suffix.lower() == ".txt"):
        if not (file.suffix.lower() == ".txt" and _is_lookup_table(file, reader)):
            read[file] = _labelled(reader.items(file))
    return {file: read[file] for file in found if file in read}


def _mark_names_only(files: list[tuple[Path, list[Example]]], reader: Reader) -> None:
    """A file that never speaks of slots, beside one that has some, says nothing about them."""
    has_slots = [any(e.spans or any(e.arguments or ()) for e in examples) for _, examples in files]
    for (path, examples), has_own in zip(files, has_slots, strict=True):
        if any(has_slots) and not has_own and path not in reader.with_slot_field:
            for example in examples:
                example.names_only |= bool(example.intents)


def read_corpus(paths: Iterable[StrPath] | StrPath, *, lenient: bool = False) -> Corpus:
    """Read labelled files, and folders of them, in any of the formats.

    `lenient` is for a system's predictions: malformed markup counts as no slots.
    """
    given = [Path(path) for path in ([paths] if isinstance(paths, str | PathLike) else paths)]
    if not given:
        raise UsageError("no data; give at least one labelled file or folder")
    reader = Reader(Markup.LENIENT if lenient else Markup.STRICT)
    read: list[tuple[Path, list[Example]]] = []
    for path in given:
        found = _files(path)
        if len(found) > 1:
            log.info("%s: reading %s", path, ", ".join(str(f.relative_to(path)) for f in found))
        read += _read_folder(found, reader).items()
        if not found:
            raise DataError.at(path, None, "holds no data files; give a folder of labelled files")
    _mark_names_only(read, reader)
    files = [examples for _, examples in read]
    _keep_apart(files)
    examples = [example for examples in files for example in examples]
    if not examples and not reader.templates:
        raise DataError.at(given[0], None, "holds no examples; give a file of labelled turns")
    tagged = 0 < reader.tagged == sum(map(bool, files))
    return Corpus(
        examples, reader.rasa.finish(), tagged, reader.templates, [*reader.tools.values()]
    )
