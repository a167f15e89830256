"""A session's record in the store: its `Session.state`, and the digest of its own thesauri."""

from typing import Any

import orjson

from silstm.runtime import memory
from silstm.runtime.spec import Spec

State = dict[str, Any]


def write_record(state: State, digest: str) -> bytes:
    return orjson.dumps([state, digest])


def read_record(record: bytes) -> tuple[State | None, str]:
    state, digest = orjson.loads(record) if record else (None, "")
    return state, digest


class Records:
    """Every record that a model can give a session with no thesauri, by memory cell and back."""

    def __init__(self, spec: Spec) -> None:
        cells = range(2 * len(spec.intents))
        self.of_cell = [write_record(memory.to_state(cell, spec), "") for cell in cells]
        self.cells = {b"": 0} | {record: cell for cell, record in enumerate(self.of_cell)}
