"""Corpora tagged token by token in BIO or BIOES: token-per-line, CoNLL and `seq.in`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from silstm.errors import DataError
from silstm.files import read_text
from silstm.formats.notes import quoted
from silstm.formats.spans.bio import TAG_FORMS, is_tag, tagged_labels
from silstm.formats.spans.markup import MarkupError, split_intents
from silstm.types import Example

SEQ_FILES = ("seq.in", "seq.out", "label")

_COMMENT = re.compile(r"# *([\w-]+) *[=:] *(.*)")


def is_tagged(lines: Sequence[str]) -> bool:
    """Whether a file's first lines are mostly a token and its tag."""
    rows = [fields for line in lines if len(fields := line.split()) > 1]
    tags = sum(1 for fields in rows if len(fields) <= 4 and is_tag(fields[1]))
    ends_turns = any(len(line.split()) == 1 for line in lines)
    return tags * 2 > len(rows) and (ends_turns or len({fields[0] for fields in rows}) > 5)


def is_conll(lines: Sequence[str]) -> bool:
    """Whether the first lines are tagged tokens under `# intent = `, or in xSID's columns."""
    rows = [fields for line in lines if not line.startswith("#") and (fields := line.split())]
    tagged = [fields for fields in rows if len(fields) > 1 and is_tag(fields[-1])]
    named = any((match := _COMMENT.match(line)) and match[1] == "intent" for line in lines)
    numbered = all(len(fields) == 4 and fields[0].isdigit() for fields in tagged)
    return len(tagged) * 2 > len(rows) and (named or (numbered and len(tagged) > 1))


def _example(
    text: str | None, tokens: list[str] | None, tags: list[str], label: str, path: str, line: int
) -> Example:
    try:
        text, spans, _ = tagged_labels(text, tokens, tags)
    except MarkupError as error:
        raise DataError.at(path, line, str(error)) from None
    return Example(text, split_intents(label), spans, None, path, line)


def read_conll(lines: Iterable[str], path: str) -> Iterator[Example]:
    """Comments, then for each token a line: [number] token [intent] tag."""
    comments: dict[str, str] = {}
    rows: list[list[str]] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        fields = [field.strip() for field in line.strip().split("\t" if "\t" in line else None)]
        if line.startswith("#") and not rows and (_COMMENT.match(line) or not is_tag(fields[-1])):
            comments.update(_COMMENT.findall(line.strip())[:1])
        elif line.strip():
            rows.append(fields[1:] if len(fields) > 2 and fields[0].isdigit() else fields)
        elif rows:
            first = number - len(rows)
            intent = comments.get("intent", rows[0][1] if len(rows[0]) == 3 else None)
            if intent is None:
                raise DataError.at(path, first, "the turn has no intent; add: # intent = name")
            tokens, tags = [row[0] for row in rows], [row[-1] for row in rows]
            # A text that is only the tokens with spaces says nothing of how it was written.
            text = comments.get("text") if comments.get("text") != " ".join(tokens) else None
            yield _example(text, tokens, tags, intent, path, first)
            comments, rows = {}, []


def read_tagged(lines: Iterable[str], path: str) -> Iterator[Example]:
    """A token and its tag a line, then the intent on a line of its own."""
    tokens: list[str] = []
    tags: list[str] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        fields = line.split()
        if len(fields) > 1 and is_tag(fields[1]):
            tokens.append(fields[0])
            tags.append(fields[1])
        elif len(fields) > 1:
            raise DataError.at(path, number, f"{quoted(fields[1])} is not a tag; {TAG_FORMS}")
        elif fields and tokens and is_tag(fields[0]) and line[0].isspace():
            continue  # the token is itself a space
        elif fields and tokens:
            yield _example(None, tokens, tags, fields[0], path, number - len(tokens))
            tokens, tags = [], []
        elif fields:
            raise DataError.at(path, number, f"{quoted(fields[0])} has no tag; {TAG_FORMS}")
        elif tokens:
            message = "the turn ends without an intent; add it on a line after the last token"
            raise DataError.at(path, number - 1, message)


def read_seq_folder(folder: Path) -> Iterator[Example]:
    """Tokens in `seq.in`, their tags in `seq.out` and intents in `label`, a turn a line."""
    paths = [folder / name for name in SEQ_FILES]
    columns = [read_text(path).rstrip().split("\n") for path in paths]
    if len({len(column) for column in columns}) > 1:
        counts = ", ".join(f"{p.name} {len(c)}" for p, c in zip(paths, columns, strict=True))
        raise DataError.at(folder, None, f"line counts differ ({counts}); give each a line a turn")
    for number, (words, labels, intent) in enumerate(zip(*columns, strict=True), 1):
        tokens, tags = words.split(), labels.split()
        if tokens or tags:
            # Without a tag a token, the line is the text, with a tag a character.
            text, split = (None, tokens) if len(tokens) == len(tags) else (words.strip(), None)
            example = _example(text, split, tags, intent, str(paths[1]), number)
            example.path = str(paths[0])
            yield example
