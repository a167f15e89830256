"""A file or a pipe as a stream of lines, of which the first can be looked at beforehand."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import orjson

from silstm.errors import DataError
from silstm.files import StrPath, encoding_of, undecodable

STDIN = "-"
HEAD_LINES = 200
_SAMPLE_BYTES = 1 << 18


def source_name(path: StrPath) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def open_source(path: StrPath) -> Iterator[io.BufferedReader]:
    try:
        if path != STDIN:
            with io.FileIO(path) as file:
                yield io.BufferedReader(file, _SAMPLE_BYTES)
        elif isinstance(sys.stdin.buffer, io.BufferedReader):
            yield sys.stdin.buffer
        else:  # a program has replaced standard input
            yield io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()), _SAMPLE_BYTES)
    except OSError as error:
        raise DataError.at(source_name(path), None, f"{error.strerror}; check the path") from error


def load_json(text: str, path: str, line: int = 1) -> Any:
    """The value of JSON text that begins at `line` of its file."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        message = f"not JSON ({error.msg} at column {error.colno}); check its quotes and commas"
        raise DataError.at(path, line + error.lineno - 1, message) from None


def _lines(text: io.TextIOWrapper, name: str) -> Iterator[str]:
    count = 0
    try:
        for line in text:
            count += 1
            yield line.lstrip("\ufeff")  # files joined end to end keep their byte-order marks
    except UnicodeDecodeError as error:
        raise undecodable(error, name, count) from error


def read_lines(stream: io.BufferedReader, path: StrPath) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all lines from the first on. A pipe is not waited on for more."""
    sample = stream.peek()
    encoding = encoding_of(sample, source_name(path))
    arrived = min(HEAD_LINES, len(sample.decode(encoding, "ignore").encode().splitlines()))

    text = _lines(io.TextIOWrapper(stream, encoding), source_name(path))
    head = []
    for line in text:
        head.append(line)
        if len(head) >= arrived and any(map(str.strip, reversed(head))):
            break
    return head, chain(head, text)
