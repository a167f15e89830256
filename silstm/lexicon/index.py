"""An inverted index from pairs of sounds and of characters to the names that hold them."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

import numpy as np
import orjson
from numpy.typing import NDArray

from silstm.lexicon.forms import SHORT, hash_of, key_of, keys_of, names_of, profiles, titles_of
from silstm.lexicon.storage import Lines, Sections, decode_lines, encode_lines, line_starts
from silstm.text.pinyin import tables
from silstm.types import Entry

Numbers = NDArray[np.uint32]

LEAST_WEIGHT = 1e-9  # added to each, so that 0 has a logarithm
_MOST_POSTINGS = 12_000  # read for one query, from the rarest pairs up
_MOST_DECODED = 50_000  # a smaller index keeps its profiles as strings
_SIGNATURE_SIZE = 64
_EDGE = 0xF100
_MIXER = np.uint32(0x9E3779B1)


class Query(NamedTuple):
    """The hashed pairs of a heard name."""

    pairs: Numbers
    length: int

    def adjacent(self, counts: list[int]) -> tuple[list[int], list[int]]:
        """From a count for each pair, those of the first reading's sounds and characters."""
        steps = self.length + 1
        return counts[:steps], counts[steps + 2 : 2 * steps + 2]


class Shortlist(NamedTuple):
    profiles: list[str]
    entries: list[int]
    pair_counts: list[int]  # how many names hold each of the query's pairs


def _edged(profile: str) -> tuple[str, str]:
    """A profile's sounds and characters, between edge marks that also tell their length."""
    characters, syllables, _ = profile.split("|", 2)
    edge = chr(_EDGE + len(characters))
    return edge + syllables.translate(tables().sounds) + edge, edge + characters + edge


def _codes(text: str) -> Numbers:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def _pairs(codes: Numbers, gap: int) -> Numbers:
    """Pairs hash alike at any gap, so a dropped or added character leaves one that matches."""
    return codes[:-gap] * _MIXER + codes[gap:]


def make_query(heard: Sequence[str]) -> Query:
    """`heard` holds the name's profiles."""
    sounds, characters = zip(*map(_edged, heard), strict=True)
    all_sounds = " ".join(sounds)
    codes = _codes(f"{sounds[0]} {characters[0]} {all_sounds}")
    pairs = np.concatenate([_pairs(codes, 1), _pairs(codes[-len(all_sounds) :], 2)])
    return Query(pairs, len(sounds[0]) - 2)


def _pack(hashes: Numbers, rows: Numbers) -> NDArray[np.uint64]:
    return hashes.astype(np.uint64) << np.uint64(32) | rows


def _runs(values: NDArray[np.unsignedinteger]) -> NDArray[np.intp]:
    """Where each run of equal values starts, then the end. np.unique is several times slower."""
    is_first = np.empty(len(values) + 1, bool)
    is_first[0] = is_first[-1] = True
    np.not_equal(values[1:], values[:-1], out=is_first[1:-1])
    return is_first.nonzero()[0]


class _Postings:
    """A multimap from hashes to numbers."""

    def __init__(self, sections: Sections, name: str) -> None:
        self.hashes = np.frombuffer(sections[f"{name} hashes"], np.uint32)
        self._starts = np.frombuffer(sections[f"{name} starts"], np.uint32)
        self.numbers = np.frombuffer(sections[name], np.uint32)

    @staticmethod
    def build(name: str, buffer: bytearray) -> Sections:
        packed = np.frombuffer(buffer, np.uint64)
        packed.sort()
        numbers, hashes = packed.view("<u4").reshape(-1, 2).T
        starts = _runs(hashes).astype(np.uint32)
        return {
            name: numbers.copy(),
            f"{name} hashes": hashes[starts[:-1]],
            f"{name} starts": starts,
        }

    def ranges(self, hashes: Numbers) -> tuple[list[int], list[int]]:
        left, right = self.hashes.searchsorted(hashes), self.hashes.searchsorted(hashes, "right")
        return self._starts[left].tolist(), self._starts[right].tolist()


def build_index(batches: Iterable[Sequence[Entry]]) -> Sections:
    """Work goes batch by batch into flat buffers, which keeps a million entries within memory."""
    text, pairs, keys = bytearray(), bytearray(), bytearray()
    owners, lengths = array("I"), array("I")
    counts: Counter[str] = Counter()
    signature: set[int] = set()
    weights, first_entry = [], 0
    for batch in batches:
        first_row, lines, hashes, hashed = len(owners), [], array("I"), array("I")
        for number, entry in enumerate(batch, first_entry):
            for key in keys_of(entry) if entry.id is None else (*keys_of(entry), id_key(entry.id)):
                hashes.append(hash_of(key))
                hashed.append(number)
                if not key.startswith(SHORT):
                    signature.add(hashes[-1])
            if entry.weight is not None:
                weights.append(log(entry.weight + LEAST_WEIGHT))
            for name in (*names_of(entry), *titles_of(entry)) if entry.fuzzy else ():
                for line in profiles(key_of(name)):
                    lines.append(line)
                    owners.append(number)
        first_entry += len(batch)
        signature = set(sorted(signature)[:_SIGNATURE_SIZE])
        keys += _pack(np.array(hashes, np.uint32), np.array(hashed, np.uint32)).tobytes()
        if not lines:
            continue
        text += encode_lines(lines)
        lengths.extend([len(line) // 4 for line in lines])
        sounds, characters = map("".join, zip(*map(_edged, lines), strict=True))
        counts.update(sounds + characters)
        rows = np.arange(first_row, len(owners), dtype=np.uint32)
        rows = rows.repeat(np.array(lengths[first_row:]) + 2)
        found = np.concatenate(
            [
                _pack(_pairs(_codes(string), gap), rows[gap:])[rows[gap:] == rows[:-gap]]
                for string, gap in ((sounds, 1), (sounds, 2), (characters, 1))
            ]
        )
        found.sort()
        pairs += found[_runs(found)[:-1]].tobytes()
    statistics = counts, sum(lengths), float(np.median(weights)) if weights else 0.0
    return {
        "profiles": text,
        "profile starts": line_starts(text),
        "owners": owners,
        "lengths": np.array(lengths, np.int16),
        "signature": array("I", sorted(signature)),
        "statistics": orjson.dumps(statistics),
        **_Postings.build("keys", keys),
        **_Postings.build("pairs", pairs),
    }


def id_key(id: str) -> str:
    return f"\t{id}"


class Index:
    """Finds entries by the hash of a key or id, and profiles by the pairs that they share."""

    def __init__(self, sections: Sections) -> None:
        self.owners = np.frombuffer(sections["owners"], np.uint32)
        self.profiles: list[str] | Lines = (
            decode_lines(sections["profiles"])
            if len(self.owners) < _MOST_DECODED
            else Lines(sections["profiles"], sections["profile starts"])
        )
        self._lengths = np.frombuffer(sections["lengths"], np.int16)
        self._keys, self._pairs = _Postings(sections, "keys"), _Postings(sections, "pairs")
        # Two lists share about as many of their smallest hashes as of their entries (MinHash).
        self.signature = frozenset(np.frombuffer(sections["signature"], np.uint32).tolist())
        self._shortlist = 32 if len(self.owners) < _MOST_DECODED else 96
        self.counts: dict[str, int]  # of each character and sound
        self.characters: int
        self.usual_log_weight: float
        self.counts, self.characters, self.usual_log_weight = orjson.loads(sections["statistics"])

    def hashed(self, key_hash: int) -> list[int]:
        """The entries that may have a key with this hash."""
        (start,), (end,) = self._keys.ranges(np.array([key_hash], np.uint32))
        return sorted(set(self._keys.numbers[start:end].tolist()))

    def shortlist(self, query: Query) -> Shortlist:
        starts, ends = self._pairs.ranges(query.pairs)
        sizes = [end - start for start, end in zip(starts, ends, strict=True)]
        postings: list[Numbers] = []
        room = _MOST_POSTINGS
        for size, start in sorted({pair for pair in zip(sizes, starts, strict=True) if pair[0]}):
            if postings and size > room:
                break
            postings.append(self._pairs.numbers[start : start + min(size, room)])
            room -= size
        if not postings:
            return Shortlist([], [], sizes)
        rows = np.concatenate(postings)
        rows.sort()
        firsts = _runs(rows)
        rows = rows.take(firsts[:-1])
        if len(rows) > self._shortlist:
            shared = firsts[1:] - firsts[:-1]
            ranks = np.abs(self._lengths.take(rows) - query.length) - 2 * shared
            # The row breaks ties, so that every machine picks the same ones.
            rows = rows.take(
                ((ranks << 32) + rows).argpartition(self._shortlist)[: self._shortlist]
            )
            rows.sort()
        profiles = self.profiles
        return Shortlist(
            [profiles[r] for r in rows.tolist()], self.owners.take(rows).tolist(), sizes
        )
