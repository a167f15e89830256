"""Reading text, writing atomically, and finding the package's own folders."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

from silstm.errors import DataError

StrPath = str | os.PathLike[str]


def encoding_of(sample: bytes) -> str:
    """UTF-8, UTF-16 or GBK, whichever the bytes are in."""
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=["utf_8", "utf_16", "gb18030"], threshold=inf)
    # UTF-8 wins wherever it fits: the library's own ranking takes a short line with emoji for GBK.
    return min((match.encoding for match in matches), key="utf_8".__ne__, default="utf_8")


def decode(raw: bytes, source: StrPath) -> str:
    """A file's text, with no byte-order mark and `\\n` line ends."""
    try:
        text = raw.decode(encoding_of(raw))
    except UnicodeError as error:
        raise DataError.at(
            source, None, "not text in UTF-8, UTF-16 or GBK; save it as UTF-8"
        ) from error
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise DataError.at(path, None, f"{error.strerror}; check the path") from error


def read_text(path: StrPath) -> str:
    return decode(read_bytes(path), path)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a free path beside `path`; the file or folder made there replaces `path` on success."""
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    old = draft.with_suffix(".old")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        if target.is_dir() and draft.is_dir():
            target.rename(old)
        draft.replace(target)
        shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        raise DataError.at(path, None, f"cannot write here ({error.strerror})") from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        elif draft.exists():
            draft.unlink()


def bundled(name: str) -> Path:
    """`configs` or `thesauri`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def cache_folder() -> Path:
    """The user's own folder for things that can be rebuilt. `SILSTM_CACHE` moves it."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SILSTM_CACHE") or user_cache_path("silstm"))
