"""Reading text, writing atomically, and finding the package's own folders."""

import os
import re
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from pathlib import Path

from silstm.errors import DataError, UsageError

StrPath = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent
_ENCODING_VARIABLE = "SILSTM_ENCODING"  # in the environment, so that worker processes inherit it
# The first that fits wins: the library's own ranking takes short GBK for Big5, and emoji for GBK.
_ENCODINGS = ["utf_8", "utf_16", "gbk", "cp950", "gb18030", "utf_16_le", "utf_16_be"]
_MOST_CHAOS = 0.5  # the library's measure of garbled text
_is_chinese = re.compile("[\u4e00-\u9fff]").search


@contextmanager
def text_encoding(name: str | None) -> Iterator[None]:
    """Read users' text files as `name` inside this block, in every thread and new process.

    A file with a byte-order mark, or with Chinese in valid UTF-8, is still read as what it is.
    """
    before = os.environ.get(_ENCODING_VARIABLE, "")
    os.environ[_ENCODING_VARIABLE] = name or before
    try:
        named_encoding()
        yield
    finally:
        os.environ[_ENCODING_VARIABLE] = before


def named_encoding() -> str | None:
    """The encoding that the user has named, if any."""
    name = os.environ.get(_ENCODING_VARIABLE) or None
    try:
        "".encode(name or "utf_8")
    except (LookupError, UnicodeError):
        raise UsageError(f"no encoding is called {name!r}; try gbk, big5 or utf-16-le") from None
    return name


def is_ours(path: StrPath) -> bool:
    """Whether a file is a part of the package or one of a model's lists, and so not a user's."""
    file = Path(path).absolute()
    model = file.parent.parent
    in_model = (model / "manifest.json").is_file() and any(model.glob("*.onnx"))
    return in_model or _PACKAGE in file.parents


def encoding_of(sample: bytes) -> str:
    """UTF-8, UTF-16, GBK or Big5, whichever the bytes are in, or else the encoding named."""
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=inf)
    utf_8 = next((match for match in matches if match.encoding == "utf_8"), None)
    marked = next((match.encoding for match in matches if match.bom), None)
    if named := named_encoding():
        return marked or ("utf_8" if utf_8 and _is_chinese(str(utf_8)) else named)
    if marked or (utf_8 and b"\0" not in sample):
        return marked or "utf_8"
    fitting = (name for m in matches if m.chaos < _MOST_CHAOS for name in m.could_be_from_charset)
    best = min(fitting, key=_ENCODINGS.index, default="utf_8")
    return "gb18030" if best == "gbk" else best  # its superset, for what lies past the sample


def undecodable(error: UnicodeDecodeError, source: StrPath, lines_before: int = 0) -> DataError:
    """The error for bytes that are not text. `lines_before` precede the bytes that were tried."""
    line = lines_before + error.object[: error.start].decode(error.encoding, "ignore").count("\n")
    message = (
        f"not text in {error.encoding.upper()} from here on; save it as UTF-8 throughout, "
        "or name its encoding with --encoding"
    )
    return DataError.at(source, line + 1, message)


def decode(raw: bytes, source: StrPath) -> str:
    """A file's text, with `\\n` line ends and no byte-order marks, even where files were joined."""
    try:
        text = raw.decode("utf_8" if is_ours(source) else encoding_of(raw))
    except UnicodeDecodeError as error:
        raise undecodable(error, source) from error
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n")


def read_bytes(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise DataError.at(path, None, f"{error.strerror}; check the path") from error


def read_text(path: StrPath) -> str:
    return decode(read_bytes(path), path)


def _mode(path: Path) -> int:
    return stat.S_IMODE(path.stat().st_mode)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a path near `path`; the file or folder made there replaces `path` on success.

    It is never more readable than what it replaces, nor than the caller makes it.
    """
    target = Path(path).resolve()
    work = draft = target.with_name(f".{target.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if target.is_dir():
            work.mkdir(_mode(target) | stat.S_IRWXU)
            draft = work / "new"
        elif target.exists():
            draft.touch(0o600)
            draft.chmod(_mode(target) | stat.S_IRUSR | stat.S_IWUSR)
        yield draft
        if target.exists():
            draft.chmod(_mode(target) & _mode(draft))
        if target.is_dir() and draft.is_dir():
            target.rename(work / "old")
        draft.replace(target)
    except OSError as error:
        raise DataError.at(path, None, f"cannot write here ({error.strerror})") from error
    finally:
        # Stopped between the two renames:
        if draft != work and (work / "old").is_dir() and not target.exists():
            (work / "old").rename(target)
        if work.is_dir():
            shutil.rmtree(work, ignore_errors=True)
        elif work.exists():
            work.unlink()


def bundled(name: str) -> Path:
    """`configs` or `thesauri`: inside the package in a wheel, beside it in a checkout."""
    return _PACKAGE / name if (_PACKAGE / name).is_dir() else _PACKAGE.parent / name


def cache_folder() -> Path:
    """The user's own folder for things that can be rebuilt. `SILSTM_CACHE` moves it."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("SILSTM_CACHE") or user_cache_path("silstm"))
