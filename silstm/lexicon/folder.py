"""Reading and writing a folder of thesaurus files."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from silstm.errors import DataError
from silstm.files import StrPath, is_ours, read_bytes, replacing
from silstm.formats.names import file_stem
from silstm.lexicon.table import format_thesaurus, parse_thesaurus
from silstm.types import Entry

_SUFFIXES = re.compile(r"(\.(txt|tsv|csv))+$", re.IGNORECASE)  # Windows users make song.txt.txt
_SPREADSHEETS = {".xlsx", ".xls", ".ods", ".numbers"}


def thesaurus_files(folder: StrPath) -> dict[str, Path]:
    """Each slot's file. Hidden files and Office's lock files are passed over."""
    try:
        paths = sorted(p for p in Path(folder).iterdir() if not p.name.startswith((".", "~$")))
    except OSError as error:
        message = f"{error.strerror}; give a folder of <slot name>.txt files"
        raise DataError.at(folder, None, message) from error
    files: dict[str, Path] = {}
    for path in paths:
        stem = _SUFFIXES.sub("", path.name)
        slot = unquote(stem)
        if stem != path.name and not path.is_dir() and files.setdefault(slot, path) != path:
            message = f"{files[slot].name} is also the thesaurus for {slot}; keep one of them"
            raise DataError.at(path, None, message)
    for path in paths:
        if path.suffix.lower() in _SPREADSHEETS and path.stem not in files:
            announce(path, ["not read; save it as CSV to use it as a thesaurus"])
    if not files and not is_ours(Path(folder, "list")):  # a model may have none
        raise DataError.at(
            folder, None, "no thesaurus here; name each file <slot name>.txt or .csv"
        )
    return files


def is_thesaurus_of(folder: Path, path: Path) -> bool:
    """Whether a file is one of a folder's thesauri, or would be once it is written."""
    if path.parent.resolve() == folder.resolve() and _SUFFIXES.search(path.name):
        return True
    return path.is_file() and any(
        file.exists() and file.samefile(path) for file in thesaurus_files(folder).values()
    )


def announce(path: Path, notices: Sequence[str]) -> None:
    for notice in notices:
        logging.getLogger("silstm").warning("%s: %s", path, notice)


def read_thesauri(folder: StrPath) -> dict[str, list[Entry]]:
    thesauri = {}
    for slot, path in thesaurus_files(folder).items():
        thesauri[slot], notices = parse_thesaurus(read_bytes(path), path)
        announce(path, notices)
    return thesauri


def write_thesauri(thesauri: Mapping[str, Sequence[Entry]], folder: StrPath) -> None:
    """Write `<slot>.txt` files that read back as the same entries."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for slot, entries in thesauri.items():
        with replacing(Path(folder, f"{file_stem(slot)}.txt")) as draft:
            draft.write_bytes("".join(format_thesaurus(entries)).encode())
