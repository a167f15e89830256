"""Slot values for the tagger to find, as hashes. None can be read, but a guess can be checked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

from silstm.lexicon.matching import Match
from silstm.text.tokens import code_points

# The buckets of a value's first symbol and, where there are many values, of its second. They are
# enough to skip most places in a turn, and too few to name a character.
_FIRSTS, _SECONDS = 1021, 64
_LONGEST = 32
_WIDTH = 4  # bytes a symbol


@dataclass
class SeenValues:
    hashes: dict[str, list[int]]  # for each slot
    lengths: list[Sequence[int]]  # of the values, by their first bucket and then their second

    def __post_init__(self) -> None:
        self.slots = tuple(self.hashes)
        self.lengths = list(map(tuple, self.lengths))  # nearly all are then one empty tuple
        self._seconds = len(self.lengths) // _FIRSTS
        self._owners: dict[int, tuple[str, ...]] = {}
        for slot, hashes in self.hashes.items():
            shared = {code: (*self._owners[code], slot) for code in self._owners.keys() & hashes}
            self._owners |= dict.fromkeys(hashes, (slot,)) | shared

    @classmethod
    def of(cls, values: Mapping[str, Iterable[str]], older: "SeenValues | None") -> "SeenValues":
        """From each slot's values as symbols, together with those of an `older` model."""
        hashes = {slot: set(codes) for slot, codes in older.hashes.items()} if older else {}
        new = [(slot, s) for slot, strings in values.items() for s in strings if len(s) <= _LONGEST]
        for slot, symbols in new:
            hashes.setdefault(slot, set()).add(crc32(code_points(symbols)))
        seconds = _SECONDS if sum(map(len, hashes.values())) > _FIRSTS else 1
        lengths = [
            set(older.lengths[bucket * older._seconds // seconds] if older else ())
            for bucket in range(_FIRSTS * seconds)
        ]
        for _, symbols in new:
            for second in [ord(symbols[1]) % seconds] if symbols[1:] else range(seconds):
                lengths[ord(symbols[0]) % _FIRSTS * seconds + second].add(len(symbols))
        return cls({slot: sorted(hashes[slot]) for slot in hashes}, list(map(sorted, lengths)))

    def matches(self, symbols: str) -> list[Match]:
        encoded, owners, lengths = code_points(symbols), self._owners, self.lengths
        seconds, size = self._seconds, len(symbols)
        return [
            (slot, True, start, start + length)
            for start, (first, second) in enumerate(pairwise(map(ord, symbols + "\n")))
            for length in lengths[first % _FIRSTS * seconds + second % seconds]
            if start + length <= size
            for slot in owners.get(crc32(encoded[_WIDTH * start : _WIDTH * (start + length)]), ())
        ]
