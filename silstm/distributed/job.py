"""A file's turns as output text, a chunk at a time. One process and many run this same code."""

from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from zlib import crc32

from silstm.formats import writer
from silstm.load_options import LoadOptions
from silstm.types import Example, Turn

if TYPE_CHECKING:
    from silstm import Pipeline

CHUNK_TURNS = 4096


@dataclass(frozen=True)
class Job:
    path: str
    loading: LoadOptions
    format: str
    scored: bool = False
    chunk_turns: int = CHUNK_TURNS


@dataclass(slots=True)
class Chunk:
    """Consecutive turns: their output, and by position the messages and the pairs to score."""

    lines: list[str] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)
    labelled: dict[int, tuple[Example, Turn]] = field(default_factory=dict)
    # For a share of the sessions: each line's position in the chunk of the whole file.
    places: list[int] = field(default_factory=list)
    header: str = ""  # what comes before the first turn
    by_rule: int = 0  # the turns that rules answered


def parse_chunks(
    nlu: "Pipeline", examples: Iterable[Example], job: Job, share: int = 0, shares: int = 1
) -> Generator[Chunk, None, None]:
    """Parse the sessions that hash to `share`, a chunk for each `chunk_turns` of the file."""
    _, line, gap = writer(job.format)
    waiting: deque[tuple[int, str, str, Example]] = deque()

    def pairs() -> Iterator[tuple[str, str]]:
        last, mine = None, False
        for index, example in enumerate(examples):
            session, before = example.session or "", ""
            if session != last:
                last, before = session, gap if index else ""
                mine = crc32(session.encode()) % shares == share
            if mine:
                waiting.append((index, before, session, example))
                yield session, example.text

    size = job.chunk_turns
    chunk, start = Chunk(), 0
    for turn in nlu.parse_stream(pairs(), batch_size=size, errors="mark"):
        index, before, session, example = waiting.popleft()
        while index >= start + size:
            yield chunk
            chunk, start = Chunk(), start + size
        place = index - start
        chunk.lines.append(before + line(session, turn))
        chunk.places.append(place)
        chunk.by_rule += turn.source == "rule"
        if turn.error is not None:
            chunk.refused[place] = f"{example.path}, line {example.line}: {turn.error}"
        if job.scored and example.intents is not None:
            chunk.labelled[place] = (example, turn)
        if place == size - 1:  # a pipe's answer must not wait for its next line
            yield chunk
            chunk, start = Chunk(), start + size
    yield chunk


def merge(parts: Iterable[Chunk], size: int) -> Chunk:
    """One chunk of the file from each share's part of it."""
    whole = Chunk([""] * size)
    lines, count = whole.lines, 0
    for part in parts:
        for place, line in zip(part.places, part.lines, strict=True):
            lines[place] = line
        count += len(part.lines)
        whole.by_rule += part.by_rule
        whole.refused |= part.refused
        whole.labelled |= part.labelled
    del lines[count:]
    return whole
