"""The openly licensed text that the small encoder learns from, as short stretches of speech."""

import csv
import io
import lzma
import random
import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from silstm.errors import DataError
from silstm.text.normalise import match_key
from silstm.text.words import dictionary
from silstm.training.speech import phrases

PUBLIC_SOURCES = ("cped", "kdconv", "crosswoz", "words")

_SHORTEST, _LONGEST = 2, 30
_DICTIONARY_WORDS = 100_000
_JOINED = 0.5  # the share of clauses that run on into the next, as unpunctuated speech does
_CLAUSE_END = re.compile(r"[，。！？；、,!?;\s]+")


def read_sources(folder: Path) -> dict[str, list[str]]:
    """Each source's distinct texts. `folder` is what `silstm fetch text` fills."""
    commonest = sorted(dictionary(), key=lambda row: -row[1])[:_DICTIONARY_WORDS]
    sources = {
        "cped": television_dialog(folder),
        "kdconv": _stretches(_kdconv(folder)),
        "crosswoz": _stretches(_crosswoz(folder)),
        "words": [word for word, _, _ in commonest],
    }
    for name in ("chatter", "requests", "commands"):
        sources[name] = phrases(name)
    return {name: list(dict.fromkeys(texts)) for name, texts in sources.items()}


def television_dialog(folder: Path) -> list[str]:
    return _stretches(_cped(folder))


def _stretches(utterances: Iterable[str]) -> list[str]:
    rng = random.Random(0)
    stretches = []
    for utterance in dict.fromkeys(utterances):
        first, *clauses = _CLAUSE_END.split(utterance)
        stretches.append(first)
        for clause in clauses:
            if len(stretches[-1] + clause) <= _LONGEST and rng.random() < _JOINED:
                stretches[-1] += clause
            else:
                stretches.append(clause)
    return [text for text in stretches if _SHORTEST <= len(match_key(text)) <= _LONGEST]


def _contents(folder: Path, pattern: str) -> Iterator[bytes]:
    paths = sorted(folder.glob(pattern))
    if not paths:
        raise DataError.at(folder, None, f"no file {pattern}; run `silstm fetch text`")
    for path in paths:
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                yield archive.read(archive.namelist()[0])
        else:
            yield lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


def _cped(folder: Path) -> Iterator[str]:
    for content in _contents(folder, "cped_*"):
        for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig"))):
            yield row["Utterance"]


def _kdconv(folder: Path) -> Iterator[str]:
    for content in _contents(folder, "kdconv_*"):
        for dialog in orjson.loads(content):
            yield from (message["message"] for message in dialog["messages"])


def _crosswoz(folder: Path) -> Iterator[str]:
    for content in _contents(folder, "crosswoz_*"):
        for dialog in orjson.loads(content).values():
            yield from (message["content"] for message in dialog["messages"])
