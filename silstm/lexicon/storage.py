"""Flat buffers that work alike in memory and mapped from a file."""

import mmap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import orjson
from numpy.typing import NDArray

Sections = dict[str, Any]  # each value is a buffer
_ALIGNMENT = 64
_ENCODING = "utf-16-le"


def save(sections: Sections, path: Path) -> None:
    """Write the sections, then their places, that table's size and a checksum of it all."""
    places, checksum = {}, 0
    with path.open("wb") as file:

        def write(buffer: Any) -> None:
            nonlocal checksum
            checksum = crc32(buffer, checksum)
            file.write(buffer)

        for name, buffer in sections.items():
            start = file.tell()
            write(buffer)
            places[name] = start, file.tell()
            write(bytes(-file.tell() % _ALIGNMENT))
        table = orjson.dumps(places)
        write(table + len(table).to_bytes(4))
        file.write(checksum.to_bytes(4))


def load(path: Path) -> Sections | None:
    """The file's sections, memory-mapped; None if it is missing or damaged."""
    try:
        with path.open("rb") as file:
            view = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):
        return None
    size = int.from_bytes(view[-8:-4])
    if len(view) < 8 or not size or crc32(view[:-4]) != int.from_bytes(view[-4:]):
        return None
    return {name: view[a:b] for name, (a, b) in orjson.loads(view[-8 - size : -8]).items()}


def encode_lines(lines: Sequence[str]) -> bytes:
    return "\n".join([*lines, ""]).encode(_ENCODING)


def decode_lines(buffer: Any) -> list[str]:
    return str(buffer, _ENCODING).split("\n")[:-1]


def line_starts(buffer: Any) -> NDArray[np.int64]:
    ends = np.flatnonzero(np.frombuffer(buffer, "<u2") == ord("\n"))
    return np.concatenate([[0], 2 * ends + 2]).astype(np.int64)


class Lines:
    """Strings that stay in their buffer until they are asked for."""

    def __init__(self, buffer: Any, starts: Any) -> None:
        self._buffer = memoryview(buffer)
        self._starts = memoryview(starts).cast("B").cast("q")

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return str(self._buffer[self._starts[number] : self._starts[number + 1] - 2], _ENCODING)

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))
