"""The slot values that training saw, as hashes: the tagger finds them, and nobody can read them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from zlib import crc32

from silstm.lexicon.matching import Match

_BUCKETS = 1021  # of first characters: enough to skip most places, and too few to name a character
_LONGEST = 32
_WIDTH = 4  # bytes a symbol


def _encoded(symbols: str) -> bytes:
    return symbols.encode("utf-32-le", "replace")


@dataclass
class SeenValues:
    hashes: dict[str, list[int]]  # for each slot
    lengths: list[list[int]]  # of the values, by the bucket of their first symbol

    def __post_init__(self) -> None:
        self.slots = tuple(self.hashes)
        self._owners: dict[int, tuple[str, ...]] = {}
        for slot, hashes in self.hashes.items():
            shared = {code: (*self._owners[code], slot) for code in self._owners.keys() & hashes}
            self._owners |= dict.fromkeys(hashes, (slot,)) | shared

    @classmethod
    def of(cls, values: Mapping[str, Iterable[str]], older: "SeenValues | None") -> "SeenValues":
        """From each slot's values as symbols, together with those of an `older` model."""
        hashes = {slot: set(codes) for slot, codes in older.hashes.items()} if older else {}
        lengths = [set(older.lengths[bucket] if older else ()) for bucket in range(_BUCKETS)]
        for slot, strings in values.items():
            for symbols in strings:
                if len(symbols) <= _LONGEST:
                    hashes.setdefault(slot, set()).add(crc32(_encoded(symbols)))
                    lengths[ord(symbols[0]) % _BUCKETS].add(len(symbols))
        return cls({slot: sorted(hashes[slot]) for slot in hashes}, list(map(sorted, lengths)))

    def matches(self, symbols: str) -> list[Match]:
        encoded, owners = _encoded(symbols), self._owners
        return [
            (slot, True, start, start + length)
            for start, symbol in enumerate(symbols)
            for length in self.lengths[ord(symbol) % _BUCKETS]
            if start + length <= len(symbols)
            for slot in owners.get(crc32(encoded[_WIDTH * start : _WIDTH * (start + length)]), ())
        ]
