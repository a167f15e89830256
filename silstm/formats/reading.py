"""Recognising a file's format, and reading it as a corpus."""

from collections.abc import Iterable
from pathlib import Path

from silstm.files import StrPath, read_text
from silstm.formats.inline import parse_markup, split_intents
from silstm.formats.tagged import is_tagged, read_seq_folder, read_tagged
from silstm.types import Corpus, Example


def read_corpus(paths: Iterable[StrPath]) -> Corpus:
    corpus = Corpus([])
    for index, path in enumerate(map(Path, paths)):
        if path.is_dir():
            corpus.examples += read_seq_folder(path)
            corpus.tagged = True
            continue
        lines = read_text(path).split("\n")
        if is_tagged(lines[:200]):
            corpus.examples += read_tagged(lines, str(path))
            corpus.tagged = True
            continue
        for number, line in enumerate(lines, 1):
            if line.strip():
                session, plain, label, *marked = line.split("\t")
                text, spans = parse_markup(marked[0] if marked else plain)
                session = f"{index}:{session}" if index else session
                example = Example(text, split_intents(label), spans, session, str(path), number)
                corpus.examples.append(example)
    return corpus
