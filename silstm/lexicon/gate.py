"""The gate between leaving a value and correcting it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from silstm.lexicon.forms import key_of
from silstm.lexicon.lexicon import Lexicon


def digest(slot: str, text: str) -> str:
    return blake2b(f"{slot}\t{key_of(text)}".encode(errors="replace"), digest_size=6).hexdigest()


@dataclass(frozen=True)
class Gate:
    misspellings: dict[str, str] = field(default_factory=dict)

    @classmethod
    def default(cls) -> "Gate":
        return cls()

    def to_dict(self) -> dict[str, Any]:
        return {"misspellings": self.misspellings}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Gate":
        return cls(fields["misspellings"])


def fit_gate(lexicon: Lexicon, observations: Iterable[tuple[str, str, str]], seed: int = 0) -> Gate:
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for slot, heard, value in observations:
        seen[digest(slot, heard)][digest(slot, value)] += 1
    usual = {heard: values.most_common(1)[0][0] for heard, values in seen.items()}
    return Gate({heard: value for heard, value in usual.items() if heard != value})
