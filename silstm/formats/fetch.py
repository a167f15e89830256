"""Downloading the public corpora listed in `corpora.toml`."""

import logging
import tomllib
from pathlib import Path
from typing import NotRequired, TypedDict

from silstm.errors import DataError, UsageError
from silstm.files import StrPath, read_text, replacing
from silstm.progress import track


class Source(TypedDict):
    folder: str
    url: str
    files: dict[str, str]  # name to SHA-256
    unlabelled: NotRequired[dict[str, str]]  # a file to make, and the session file it is cut from


def corpora() -> dict[str, list[Source]]:
    return tomllib.loads(read_text(Path(__file__).with_name("corpora.toml")))


def _download(url: str, checksum: str, target: Path) -> None:
    import pooch
    from requests import RequestException

    pooch.get_logger().setLevel(logging.WARNING)
    try:
        pooch.retrieve(url, f"sha256:{checksum}", fname=target.name, path=target.parent)
    except RequestException as error:
        cause = type(error).__name__ if error.response is None else error.response.reason
        message = f"cannot download it ({cause}); check the network, or save it as {target} by hand"
        raise DataError.at(url, None, message) from error
    except ValueError as error:
        message = "the download does not match its checksum; check for a proxy, and try again"
        raise DataError.at(url, None, message) from error
    except OSError as error:
        raise DataError.at(target, None, f"cannot write here ({error.strerror})") from error


def _drop_labels(labelled: Path, target: Path) -> None:
    rows = [line.split("\t") for line in read_text(labelled).split("\n") if line]
    with replacing(target) as draft:
        draft.write_bytes("".join(f"{row[0]}\t{row[1]}\n" for row in rows).encode())


def fetch(name: str, out: StrPath = "data") -> Path:
    """Download a corpus into `out/name` and return that folder. Intact files are kept."""
    known = corpora()
    if name.lower() not in known:
        raise UsageError(f"no corpus is called {name!r}; choose from {', '.join(known)}")
    files = [
        (source["url"] + file, checksum, Path(out, source["folder"], file))
        for source in known[name.lower()]
        for file, checksum in source["files"].items()
    ]
    for url, checksum, target in track(files, f"Fetching {name}"):
        _download(url, checksum, target)
    for source in known[name.lower()]:
        for made, labelled in source.get("unlabelled", {}).items():
            _drop_labels(Path(out, source["folder"], labelled), Path(out, source["folder"], made))
    return Path(out, name.lower())
