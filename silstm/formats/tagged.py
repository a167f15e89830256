"""Corpora tagged token by token in BIO or BIOES: token-per-line files and `seq.in` folders."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from silstm.errors import DataError
from silstm.files import read_text
from silstm.formats.inline import split_intents
from silstm.types import Example, Span

SEQ_FILES = ("seq.in", "seq.out", "label")

_is_tag = re.compile(r"O|[BIESMLU][-_]\S+").fullmatch
_is_chinese = re.compile("[\u3000-\u303f\u3400-\u9fff\uf900-\uffef\U00020000-\U0003ffff]").search
_TAG_FORMS = "write O, or B-, I-, E- or S- and the slot's name"


def is_tagged(lines: Sequence[str]) -> bool:
    """Whether a file's first lines are mostly a token and its tag."""
    rows = [fields for line in lines if len(fields := line.split()) > 1]
    tags = sum(1 for fields in rows if len(fields) <= 4 and _is_tag(fields[1]))
    ends_turns = any(len(line.split()) == 1 for line in lines)
    return tags * 2 > len(rows) and (ends_turns or len({fields[0] for fields in rows}) > 5)


def _join(tokens: Sequence[str]) -> tuple[str, list[int]]:
    """The text and each token's start in it."""
    text = " ".join(tokens)
    chinese = not text.isascii() and _is_chinese(text)
    # A Chinese corpus that is tagged by character spells out Latin words and numbers too.
    by_character = chinese and all(len(token) == 1 for token in tokens)
    text = ""
    starts = []
    for token in tokens:
        if text and not (by_character or (chinese and _is_chinese(text[-1] + token[0]))):
            text += " "
        starts.append(len(text))
        text += token
    return text, starts


def _example(tokens: list[str], tags: list[str], label: str, path: str, line: int) -> Example:
    text, starts = _join(tokens)
    spans: list[Span] = []
    inside = None
    for token, tag, start in zip(tokens, tags, starts, strict=True):
        if tag == "O":
            inside = None
            continue
        end, name = start + len(token), tag[2:]
        # As in conlleval, an I- tag that continues nothing begins a slot.
        if name == inside and tag[0] in "IMEL":
            start = spans.pop().start
        spans.append(Span(name, start, end, text[start:end]))
        inside = name if tag[0] in "BIM" else None
    return Example(text, split_intents(label), tuple(spans), None, path, line)


def read_tagged(lines: Iterable[str], path: str) -> Iterator[Example]:
    """A token and its tag a line, then the intent on a line of its own."""
    tokens: list[str] = []
    tags: list[str] = []
    for number, line in enumerate(chain(lines, [""]), 1):
        fields = line.split()
        if len(fields) > 1 and _is_tag(fields[1]):
            tokens.append(fields[0])
            tags.append(fields[1])
        elif len(fields) > 1:
            raise DataError.at(path, number, f"{fields[1]!r} is not a tag; {_TAG_FORMS}")
        elif fields and tokens and _is_tag(fields[0]) and line[0].isspace():
            continue  # the token is itself a space
        elif fields and tokens:
            yield _example(tokens, tags, fields[0], path, number - len(tokens))
            tokens, tags = [], []
        elif fields:
            raise DataError.at(path, number, f"{fields[0]!r} has no tag; {_TAG_FORMS}")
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
        if len(tokens) != len(tags):
            message = f"{len(tags)} tags for the {len(tokens)} tokens of seq.in; give each one tag"
            raise DataError.at(paths[1], number, message)
        for tag in tags:
            if not _is_tag(tag):
                raise DataError.at(paths[1], number, f"{tag!r} is not a tag; {_TAG_FORMS}")
        if tokens:
            yield _example(tokens, tags, intent, str(paths[0]), number)
