"""A file or a pipe as a stream of lines, of which the first can be looked at beforehand."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from silstm.errors import DataError
from silstm.files import StrPath

STDIN = "-"
HEAD_LINES = 200
_SAMPLE_BYTES = 1 << 18


def source_name(path: StrPath) -> str:
    return "standard input" if path == STDIN else str(path)


@contextmanager
def open_source(path: StrPath) -> Iterator[io.BufferedReader]:
    try:
        if path != STDIN:
            with Path(path).open("rb", buffering=_SAMPLE_BYTES) as stream:
                yield stream
        elif isinstance(sys.stdin.buffer, io.BufferedReader):
            yield sys.stdin.buffer
        else:
            yield io.BufferedReader(io.BytesIO(sys.stdin.buffer.read()), _SAMPLE_BYTES)
    except OSError as error:
        raise DataError.at(source_name(path), None, f"{error.strerror}; check the path") from error
    except UnicodeError as error:
        message = "not all text in one of UTF-8, UTF-16 and GBK; save it as UTF-8"
        raise DataError.at(source_name(path), None, message) from error


def read_lines(stream: io.BufferedReader) -> tuple[list[str], Iterator[str]]:
    """The first lines, and all lines from the first on. A pipe is not waited on for more."""
    from charset_normalizer import from_bytes

    sample = stream.peek()
    end = max(sample.rfind(b"\n"), sample.rfind(b"\r"))
    if end > 0 and (len(sample) == _SAMPLE_BYTES or not stream.seekable()):
        sample = sample[: end + end % 2]  # whole characters only, in UTF-16 too
    match = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=1.0).best()
    encoding = match.encoding if match else "utf_8"
    arrived = min(HEAD_LINES, len(sample.decode(encoding, "ignore").encode().splitlines()))

    text = io.TextIOWrapper(stream, encoding)
    head = []
    for line in text:
        head.append(line.lstrip("\ufeff"))
        if len(head) >= arrived and any(map(str.strip, reversed(head))):
            break
    return head, chain(head, text)
