"""Downloading the public corpora listed in `corpora.toml`."""

import logging
import re
import tomllib
from pathlib import Path
from typing import NotRequired, TypedDict
from urllib.parse import urlsplit

from silstm.errors import DataError, UsageError
from silstm.files import StrPath, read_text, replacing
from silstm.progress import track


class Source(TypedDict):
    folder: str
    url: str
    files: dict[str, str]  # name to SHA-256
    prefix: NotRequired[str]  # for the saved names, where sources share a folder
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
        message = (
            f"cannot download it ({cause}); check the network, set HTTPS_PROXY, give --mirror, "
            f"or save it as {target} by hand"
        )
        raise DataError.at(url, None, message) from error
    except ValueError as error:
        message = "the download does not match its checksum; check the proxy or the mirror"
        raise DataError.at(url, None, message) from error
    except OSError as error:
        raise DataError.at(target, None, f"cannot write here ({error.strerror})") from error


def _drop_labels(labelled: Path, target: Path) -> None:
    rows = [line.split("\t") for line in read_text(labelled).split("\n") if line]
    with replacing(target) as draft:
        draft.write_bytes("".join(f"{row[0]}\t{row[1]}\n" for row in rows).encode())


def _address(url: str, mirror: str | None) -> str:
    return mirror.rstrip("/") + urlsplit(url).path if mirror else url


def fetch(name: str, out: StrPath = "data", *, mirror: str | None = None) -> Path:
    """Download a corpus into `out/name` and return that folder. Intact files are kept.

    `mirror` takes the place of each address's scheme and host.
    """
    if mirror is not None and not re.match(r"https?://[\w-]", mirror):
        raise UsageError(f"the mirror {mirror!r} is not an address; begin it with https://")
    known = corpora()
    if name.lower() not in known:
        raise UsageError(f"no corpus is called {name!r}; choose from {', '.join(known)}")
    files = [
        (
            _address(source["url"] + file, mirror),
            checksum,
            Path(out, source["folder"], source.get("prefix", "") + file),
        )
        for source in known[name.lower()]
        for file, checksum in source["files"].items()
    ]
    for url, checksum, target in track(files, f"Fetching {name}"):
        _download(url, checksum, target)
    for source in known[name.lower()]:
        for made, labelled in source.get("unlabelled", {}).items():
            _drop_labels(Path(out, source["folder"], labelled), Path(out, source["folder"], made))
    return Path(out, name.lower())
