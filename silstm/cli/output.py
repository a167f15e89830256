"""Where results go: standard output, or a file that is replaced only when the run succeeds."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from silstm.errors import DataError
from silstm.files import replacing, shared_mode

_OTHER_FORMATS = frozenset(
    ".csv .json .xlsx .xls .ods .parquet .yml .yaml .xml .html .md .gz .xz .zip".split()  # noqa: SIM905
)


def is_stdout(path: Path | None) -> bool:
    # Opening /dev/stdout anew would empty a file that the shell is appending to.
    return path is None or str(path) in ("-", "/dev/stdout", "/dev/fd/1")


def _is_read(path: Path, source: Path) -> bool:
    if source.is_dir():
        return source.resolve() in path.resolve().parents
    return source.is_file() and path.samefile(source)


def check_output(path: Path | None, *sources: Path | None, thesauri: Path | None = None) -> None:
    """Refuse, before any work is done, an output that would destroy something.

    `sources` are the files and folders that the command reads.
    """
    if path is None or is_stdout(path):
        return
    if path.is_dir():
        raise DataError.at(path, None, "is a folder; give --output a file name")
    if thesauri:
        from silstm.lexicon.folder import is_thesaurus_of

        if is_thesaurus_of(thesauri, path):
            raise DataError.at(path, None, "is among the thesauri; give --output another folder")
    for source in filter(None, sources if path.is_file() else ()):
        if _is_read(path, source):
            what = f"in the input folder {source}" if source.is_dir() else "the input file"
            raise DataError.at(path, None, f"is {what}; give --output another name")


def output_format(asked: str | None, path: Path | None) -> str:
    """The format that is asked for, or else the one that suits the output's suffix."""
    if asked:
        return asked
    if path is None or is_stdout(path):
        return "table" if sys.stdout.isatty() else "nlpcc"
    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        message = (
            f"{suffix} is not written; name it .tsv, which spreadsheets open, or .jsonl, "
            "or choose with --format"
        )
        raise DataError.at(path, None, message)
    return "jsonl" if suffix in (".jsonl", ".ndjson") else "nlpcc"


def check_report(folder: Path | None) -> None:
    if folder and folder.exists() and not folder.is_dir():
        raise DataError.at(folder, None, "is a file; give --report a folder")


@contextmanager
def open_output(path: Path | None, *sources: str) -> Iterator[TextIO]:
    """A file is no more readable than the `sources` that it quotes."""
    try:
        if path is None or is_stdout(path):
            yield sys.stdout
            sys.stdout.flush()
        elif path.exists() and not path.is_file():  # a device or a named pipe cannot be replaced
            with path.open("w", encoding="utf-8", newline="\n") as stream:
                yield stream
        else:
            with (
                replacing(path, mode=shared_mode(*sources)) as draft,
                draft.open("w", encoding="utf-8", newline="\n") as stream,
            ):
                yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        place = path or "standard output"
        raise DataError.at(place, None, f"cannot write here ({error.strerror})") from error
