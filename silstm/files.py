"""Reading text, writing atomically, and finding the package's own folders."""

import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from silstm.errors import DataError, UsageError

StrPath = str | os.PathLike[str]

_PACKAGE = Path(__file__).parent
_ENCODING_VARIABLE = "SILSTM_ENCODING"  # in the environment, so that worker processes inherit it
_ENCODINGS = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 big5 cp932"
_REMEDY = "save it as UTF-8 throughout, or name its encoding with --encoding"


@contextmanager
def text_encoding(name: str | None) -> Iterator[None]:
    """Read users' text files as `name` inside this block, in every thread and new process."""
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
    """Whether a file is a part of the package or of a model, and so in UTF-8 and not a user's."""
    folders = Path(path).absolute().parents
    in_model = any((f / "manifest.json").is_file() and any(f.glob("*.onnx")) for f in folders[:2])
    return in_model or any(f in folders for f in (_PACKAGE, *map(bundled, ("configs", "thesauri"))))


def encoding_of(sample: bytes, source: StrPath) -> str:
    """The encoding of a file that starts with `sample`."""
    from chardet import detect

    if is_ours(source):
        return "utf_8"
    if named := named_encoding():
        return named
    found = detect(
        sample,
        max_bytes=len(sample) or 1,
        include_encodings=_ENCODINGS.split(),
        no_match_encoding="utf-8",  # whose error then names the line
        compat_names=False,
    )
    if found["encoding"] is None:
        raise DataError.at(source, None, f"not a text file; {_REMEDY}")
    return found["encoding"]


def undecodable(error: UnicodeDecodeError, source: StrPath, lines_before: int = 0) -> DataError:
    """The error for bytes that are not text. `lines_before` precede the bytes that were tried."""
    line = lines_before + error.object[: error.start].decode(error.encoding, "ignore").count("\n")
    message = f"not text in {error.encoding.upper()} from here on; {_REMEDY}"
    return DataError.at(source, line + 1, message)


def decode(raw: bytes, source: StrPath) -> str:
    """A file's text, with `\\n` line ends and no byte-order marks, even where files were joined."""
    try:
        text = raw.decode(encoding_of(raw, source))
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


def shared_mode(*sources: StrPath) -> int:
    """The permissions for a file that quotes these files or folders: only what they all allow."""
    mode = 0o666
    for source in (Path("/dev/stdin" if source == "-" else source) for source in sources):
        for path in (source, *source.rglob("*")) if source.is_dir() else [source]:
            if path.is_file() or path.is_dir():  # a pipe's mode says nothing of its data
                mode &= _mode(path)
    return mode | 0o600


@contextmanager
def replacing(path: StrPath, *, mode: int | None = None) -> Iterator[Path]:
    """Yield a path near `path`; the file or folder made there replaces `path` on success.

    It is never more readable than what it replaces, nor than the caller makes it.
    With `mode` it is a file, which has no other permissions from its first byte on.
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
        if mode is not None:
            draft.touch(mode)
            draft.chmod(_mode(draft) & mode)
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
