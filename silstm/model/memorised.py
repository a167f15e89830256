"""The training examples' labels, which win over the network. They are not stored readably.

Each is filed under a hash of its text and encrypted with another, so only that text opens it.
"""

import base64
from dataclasses import dataclass, field
from hashlib import shake_256
from typing import NamedTuple

import orjson

_KEY_BYTES = 8


class LabelledSlot(NamedTuple):
    slot: int
    first: int  # tokens
    last: int
    value: str | None  # where the label gives one that differs from the text


class LabelledRequest(NamedTuple):
    intent: int
    first: int
    last: int
    slots: list[LabelledSlot]


Labels = dict[int | None, list[LabelledRequest]]  # by the memory cell before; None is any other


@dataclass
class Memorised:
    entries: dict[str, str] = field(default_factory=dict)

    def get(self, symbols: str) -> Labels:
        stream = shake_256(symbols.encode(errors="replace"))
        stored = self.entries.get(stream.hexdigest(_KEY_BYTES))
        if stored is None:
            return {}
        return {
            cell: [
                LabelledRequest(intent, first, last, [LabelledSlot(*slot) for slot in slots])
                for intent, first, last, slots in requests
            ]
            for cell, requests in orjson.loads(_ciphered(base64.b64decode(stored), symbols))
        }

    def put(self, symbols: str, labels: Labels) -> None:
        key = shake_256(symbols.encode(errors="replace")).hexdigest(_KEY_BYTES)
        plain = orjson.dumps(list(labels.items()), default=list)
        self.entries[key] = base64.b64encode(_ciphered(plain, symbols)).decode()


def _ciphered(content: bytes, symbols: str) -> bytes:
    """Encrypt or decrypt, with the part of the text's hash that follows its key."""
    stream = shake_256(symbols.encode(errors="replace")).digest(_KEY_BYTES + len(content))
    return (int.from_bytes(content) ^ int.from_bytes(stream[_KEY_BYTES:])).to_bytes(len(content))
