"""One slot's thesaurus: segments that never change, so that an update copies almost nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from silstm.lexicon.forms import hash_of, key_of, patterns
from silstm.lexicon.index import id_key
from silstm.lexicon.segment import Segment
from silstm.types import Entry


@dataclass(frozen=True, eq=False)
class Part:
    """A segment, less the entries that have been removed and, by kind, their patterns."""

    segment: Segment
    removed: frozenset[int] = frozenset()
    lost: tuple[Counter[str], ...] = field(default_factory=lambda: (Counter(), Counter()))

    def __len__(self) -> int:
        return len(self.segment.entries) - len(self.removed)

    def __iter__(self) -> Iterator[Entry]:
        return (e for number, e in enumerate(self.segment.entries) if number not in self.removed)

    def without(self, values: set[str], ids: set[str]) -> "Part":
        segment, entries = self.segment, self.segment.entries
        numbers = {n for v in values for n in segment.named(key_of(v)) if entries[n].value == v}
        numbers |= {
            n
            for id in ids
            for n in segment.index.hashed(hash_of(id_key(id)))
            if entries[n].id == id
        }
        numbers -= self.removed
        if not numbers:
            return self
        lost = tuple(counts.copy() for counts in self.lost)
        for counts, strings in zip(lost, patterns(entries[n] for n in numbers), strict=True):
            counts.update(strings)
        part = Part(segment, self.removed | numbers, lost)
        return part if len(part) > len(part.removed) else Part(Segment.of(list(part)))


class Thesaurus:
    """In a session's view, `own` is the session's list, whose parts come first in `parts`."""

    def __init__(self, parts: Iterable[Part] = (), own: "Thesaurus | None" = None) -> None:
        self.own = own
        self.parts = tuple(filter(len, parts))
        self.size = sum(map(len, self.parts))

    @classmethod
    def of(cls, entries: list[Entry]) -> "Thesaurus":
        return cls([Part(Segment.of(entries))])

    def __iter__(self) -> Iterator[Entry]:
        return (entry for part in self.parts for entry in part)

    def named(self, key: str) -> list[Entry]:
        """The entries that have this key, as a value or an alias and in any notation."""
        found = []
        for part in self.parts:
            for number in part.segment.named(key):
                if number not in part.removed:
                    found.append(part.segment.entries[number])
        return found

    def hashed(self, key_hash: int) -> list[Entry]:
        """The entries that may have a key with this hash."""
        return [
            part.segment.entries[number]
            for part in self.parts
            for number in part.segment.index.hashed(key_hash)
            if number not in part.removed
        ]

    def without(self, values: set[str], ids: set[str]) -> "Thesaurus":
        return Thesaurus(part.without(values, ids) for part in self.parts)

    def extended(self, entries: list[Entry]) -> "Thesaurus":
        """An entry replaces those with its id, and one that is already there is not repeated."""
        kept = self.without(set(), {entry.id for entry in entries if entry.id is not None})
        new = [e for e in dict.fromkeys(entries) if e not in kept.named(key_of(e.value))]
        parts = list(kept.parts)
        # Merging parts of like size keeps their number, and the average cost of an update,
        # logarithmic in the number of entries.
        merged, size = [Segment.of(new)], len(new)
        while parts and len(parts[-1]) <= 2 * size:
            part = parts.pop()
            merged.insert(0, Segment.of(list(part)) if part.removed else part.segment)
            size += len(part)
        return Thesaurus([*parts, Part(Segment.joined(merged) if merged[1:] else merged[0])])
