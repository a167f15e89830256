"""The training examples' labels, which win over the network. They are not stored readably.

Each is filed under a hash of its text and encrypted with another, so only that text opens it.
"""

import base64
from dataclasses import dataclass, field
from hashlib import shake_256
from operator import xor
from typing import Any, NamedTuple

import orjson

from silstm.types import Arguments

_NAME_BYTES, _KEY_BYTES = 8, 32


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
    arguments: Arguments | None = None  # where the example is a call


Labels = dict[int | None, list[LabelledRequest]]  # by the memory cell before; None is any other


@dataclass
class Memorised:
    entries: dict[str, str] = field(default_factory=dict)  # format 2's, which `--base` passes on
    encrypted: dict[str, str] = field(default_factory=dict)  # with AES-SIV

    def get(self, symbols: str) -> Labels:
        stream = shake_256(symbols.encode(errors="replace"))
        name = stream.hexdigest(_NAME_BYTES)
        if stored := self.encrypted.get(name):
            plain = _cipher(symbols).decrypt(base64.b64decode(stored), None)
        elif stored := self.entries.get(name):  # masked with the rest of the hash
            masked = base64.b64decode(stored)
            mask = stream.digest(_NAME_BYTES + len(masked))[_NAME_BYTES:]
            plain = bytes(map(xor, masked, mask))
        else:
            return {}
        return {
            cell: [
                LabelledRequest(intent, first, last, [LabelledSlot(*s) for s in slots], *rest)
                for intent, first, last, slots, *rest in requests
            ]
            for cell, requests in orjson.loads(plain)
        }

    def put(self, symbols: str, labels: Labels) -> None:
        name = shake_256(symbols.encode(errors="replace")).hexdigest(_NAME_BYTES)
        plain = orjson.dumps(list(labels.items()), default=list)
        self.encrypted[name] = base64.b64encode(_cipher(symbols).encrypt(plain, None)).decode()
        self.entries.pop(name, None)


def _cipher(symbols: str) -> Any:
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

    digest = shake_256(symbols.encode(errors="replace")).digest(_NAME_BYTES + _KEY_BYTES)
    return AESSIV(digest[_NAME_BYTES:])
