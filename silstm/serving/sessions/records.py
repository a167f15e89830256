"""A session's stored forms: its record, and its lists as one JSON object.

A record holds the `Session.state`, and the digest of the lists.
"""

from hashlib import sha256
from typing import Any

import orjson

from silstm.serving.sessions.store import Lists

State = dict[str, Any]


def write_record(state: State, digest: str) -> bytes:
    return orjson.dumps([state, digest])


def read_record(record: bytes) -> tuple[State | None, str]:
    state, digest = orjson.loads(record) if record else (None, "")
    return state, digest


def encode_lists(thesauri: dict[str, list[Any]]) -> Lists:
    """Equal lists give equal bytes. An empty list is no list."""
    return {
        slot: orjson.dumps(entries, option=orjson.OPT_SORT_KEYS)
        for slot, entries in thesauri.items()
        if entries
    }


def join_lists(lists: Lists) -> bytes:
    return orjson.dumps({slot: orjson.Fragment(lists[slot]) for slot in sorted(lists)})


def split_lists(joined: bytes) -> Lists:
    return encode_lists(orjson.loads(joined))


def digest_of(lists: Lists) -> str:
    return sha256(join_lists(lists)).hexdigest()[:32] if lists else ""
