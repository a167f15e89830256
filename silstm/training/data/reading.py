"""The arguments that name data."""

import os
from collections.abc import Iterable

from silstm.files import StrPath
from silstm.formats import read_corpus
from silstm.types import Corpus

Data = StrPath | Iterable[StrPath] | Corpus


def paths_of(paths: StrPath | Iterable[StrPath]) -> list[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def corpus_of(data: Data) -> Corpus:
    return data if isinstance(data, Corpus) else read_corpus(paths_of(data))
