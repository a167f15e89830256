"""Where results go: standard output, or a file that is replaced only when the run succeeds."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from silstm.errors import DataError
from silstm.files import replacing


def is_stdout(path: Path | None) -> bool:
    # Opening /dev/stdout anew would empty a file that the shell is appending to.
    return path is None or str(path) in ("-", "/dev/stdout", "/dev/fd/1")


def check_output(path: Path | None, source: Path | None = None) -> None:
    """Refuse, before any work is done, an output that would destroy something."""
    if path is None or is_stdout(path):
        return
    if path.is_dir():
        raise DataError.at(path, None, "is a folder; give --output a file name")
    if source and path.is_file() and source.is_file() and path.samefile(source):
        raise DataError.at(path, None, "is the input file; give --output another name")


def check_report(folder: Path | None) -> None:
    if folder and folder.exists() and not folder.is_dir():
        raise DataError.at(folder, None, "is a file; give --report a folder")


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    try:
        if path is None or is_stdout(path):
            yield sys.stdout
            sys.stdout.flush()
        elif path.exists() and not path.is_file():  # a device or a named pipe cannot be replaced
            with path.open("w", encoding="utf-8", newline="\n") as stream:
                yield stream
        else:
            with (
                replacing(path) as draft,
                draft.open("w", encoding="utf-8", newline="\n") as stream,
            ):
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        place = path or "standard output"
        raise DataError.at(place, None, f"cannot write here ({error.strerror})") from error
