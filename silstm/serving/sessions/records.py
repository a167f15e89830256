"""A session's stored forms: its record, and its lists as one JSON object."""

from hashlib import sha256
from typing import Any, NamedTuple

import orjson

from silstm.errors import UsageError
from silstm.serving.sessions.store import Lists
from silstm.types import Arguments

_VERSION = 2


class Record(NamedTuple):
    state: dict[str, Any] | None = None  # as `Session.state` gives it
    digest: str = ""  # of the lists
    defaults: Arguments | None = None


def write_record(record: Record) -> bytes:
    return orjson.dumps({"version": _VERSION, **record._asdict()})


def read_record(raw: bytes) -> Record:
    """A session that is not stored has no bytes."""
    match orjson.loads(raw) if raw else None:
        case None:
            return Record()
        case {"version": 2, "state": state, "digest": digest, "defaults": defaults}:
            return Record(state, digest, defaults)
        case [state, digest]:  # version 1
            return Record(state, digest)
    raise UsageError("a later release stored this session; upgrade silstm, or use another id")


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
