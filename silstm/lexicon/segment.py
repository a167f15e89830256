"""A fixed list of entries with its indexes: Python objects if small, flat buffers if large."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from silstm.lexicon.forms import Patterns, hash_of, keys_of, patterns
from silstm.lexicon.index import Index, build_index
from silstm.lexicon.storage import Lines, Sections, decode_lines, encode_lines, line_starts
from silstm.progress import track
from silstm.types import MAX_SESSION_ENTRIES, Entry

_LARGEST_SMALL = MAX_SESSION_ENTRIES
_BATCH = 10_000
_LEAST_WITH_PROGRESS = 100_000


class PatternTrie(NamedTuple):
    trie: Any
    counts: NDArray[np.uint32]  # how often each pattern occurs, by its number in the trie
    longest: int


class _StoredEntries:
    """Entries that are decoded when asked for. Each is a line: its value, or its fields in JSON."""

    def __init__(self, sections: Sections) -> None:
        self._lines = Lines(sections["entries"], sections["entry starts"])

    @staticmethod
    def encode(entry: Entry) -> str:
        is_plain = entry[1:] == Entry("")[1:] and entry.value.isalnum()
        return entry.value if is_plain else orjson.dumps(tuple(entry)).decode()

    @staticmethod
    def decode(line: str) -> Entry:
        if line[0] != "[":
            return Entry(line)
        value, aliases, *rest = orjson.loads(line)
        return Entry(value, tuple(aliases), *rest)

    def __len__(self) -> int:
        return len(self._lines)

    def __getitem__(self, number: int) -> Entry:
        return self.decode(self._lines[number])

    def __iter__(self) -> Iterator[Entry]:
        return map(self.decode, self._lines)


def _batches(entries: Sequence[Entry] | _StoredEntries, work: str) -> Iterator[list[Entry]]:
    starts: Iterable[int] = range(0, len(entries), _BATCH)
    if len(entries) >= _LEAST_WITH_PROGRESS:
        starts = track(starts, f"Indexing {len(entries):,} entries {work}")
    rest = iter(entries)
    return (list(islice(rest, _BATCH)) for _ in starts)


def _build_patterns(entries: Sequence[Entry] | _StoredEntries) -> Sections:
    buffers: dict[str, list[bytes]] = {kind: [] for kind in Patterns._fields}
    for batch in _batches(entries, "for tagging"):
        for kind, strings in patterns(batch)._asdict().items():
            buffers[kind].append(encode_lines(strings))
    if len(entries) <= _LARGEST_SMALL:
        return {kind: b"".join(pieces) for kind, pieces in buffers.items()}

    from marisa_trie import Trie

    sections: Sections = {}
    for kind, pieces in buffers.items():
        trie = Trie((string for piece in pieces for string in decode_lines(piece)), num_tries=1)
        counts, longest = np.zeros(len(trie), np.uint32), 0
        for strings in map(decode_lines, pieces):
            np.add.at(counts, np.fromiter(map(trie.key_id, strings), np.intp), np.uint32(1))
            longest = max([longest, *map(len, strings)])
        sections[kind] = trie.tobytes()
        sections |= {f"{kind} counts": counts, f"{kind} longest": longest.to_bytes(4)}
    return sections


def _numbers_by_key(entries: Iterable[Entry]) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, entry in enumerate(entries):
        for key in keys_of(entry):
            numbers.setdefault(key, []).append(number)
    return numbers


def build_sections(entries: list[Entry]) -> Sections:
    """All that a segment needs, ready to store. Empties `entries`, to make room for the index."""
    lines = encode_lines([_StoredEntries.encode(entry) for entry in entries])
    sections = {"entries": lines, "entry starts": line_starts(lines)}
    if len(entries) <= _LARGEST_SMALL:
        sections["numbers by key"] = orjson.dumps(_numbers_by_key(entries))
    entries.clear()
    stored = _StoredEntries(sections)
    return sections | _build_patterns(stored) | build_index(_batches(stored, "for correction"))


class Segment:
    """Made by `of` or `stored`. A small one builds each index when it is first needed."""

    def __init__(self, entries: list[Entry] | _StoredEntries, sections: Sections) -> None:
        self.entries = entries
        self.is_large = len(entries) > _LARGEST_SMALL
        self._sections = sections

    @classmethod
    def of(cls, entries: list[Entry]) -> "Segment":
        if len(entries) > _LARGEST_SMALL:
            return cls.stored(build_sections(entries.copy()))
        return cls(entries, {})

    @classmethod
    def joined(cls, segments: Sequence["Segment"]) -> "Segment":
        """Small segments as one. Deriving keys and patterns is the slow part, so those are kept."""
        whole = cls.of([entry for segment in segments for entry in segment.entries])
        if not whole.is_large:
            kinds = zip(*(segment.patterns for segment in segments), strict=True)
            whole.patterns = Patterns(*(list(chain.from_iterable(kind)) for kind in kinds))
            whole._by_key, first = {}, 0
            for segment in segments:
                for key, numbers in segment._by_key.items():
                    whole._by_key.setdefault(key, []).extend([first + n for n in numbers])
                first += len(segment.entries)
        return whole

    @classmethod
    def stored(cls, sections: Sections) -> "Segment":
        stored = _StoredEntries(sections)
        if len(stored) > _LARGEST_SMALL:
            return cls(stored, sections)
        return cls(list(map(stored.decode, decode_lines(sections["entries"]))), sections)

    @cached_property
    def index(self) -> Index:
        return Index(self._sections or build_index([list(self.entries)]))

    @cached_property
    def patterns(self) -> Patterns:
        """Of a small segment."""
        if not self._sections:
            return patterns(self.entries)
        return Patterns(*(decode_lines(self._sections[kind]) for kind in Patterns._fields))

    @cached_property
    def sounds(self) -> frozenset[str]:
        """Of a small segment's fuzzy entries."""
        return frozenset(self.patterns.sounds)

    @cached_property
    def tries(self) -> list[PatternTrie]:
        """Of a large segment, in the order of `Patterns`."""
        from marisa_trie import Trie

        return [
            PatternTrie(
                Trie().map(self._sections[kind]),
                np.frombuffer(self._sections[f"{kind} counts"], np.uint32),
                int.from_bytes(self._sections[f"{kind} longest"]),
            )
            for kind in Patterns._fields
        ]

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        """Of a small segment."""
        stored = self._sections.get("numbers by key")
        return _numbers_by_key(self.entries) if stored is None else orjson.loads(stored)

    def named(self, key: str) -> Sequence[int]:
        """The entries that have this key, as a value or an alias and in any notation."""
        if not self.is_large:
            return self._by_key.get(key, ())
        return [n for n in self.index.hashed(hash_of(key)) if key in keys_of(self.entries[n])]
