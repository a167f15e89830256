"""The memory cell: the last intent that was in scope, and whether the last turn was out of scope.

The cell is one small number, 2 * intent + interrupted, which the networks look up as a row.
Intent 0 is out of scope, so a cell with intent 0 remembers none.
"""

from collections.abc import Mapping
from reprlib import repr as brief
from typing import Any

from silstm.errors import UsageError
from silstm.model.spec import Spec

STATE_VERSION = 1
EMPTY = 0  # the cell at the start of a session


def cell_of(intent: int, interrupted: bool = False) -> int:
    return 2 * intent + interrupted


def cell_count(intents: int) -> int:
    """How many cells a model with this many intents has, the out-of-scope one included."""
    return 2 * intents


def last_intent(cell: int) -> int:
    """The last intent that was in scope, or 0 if there has been none."""
    return cell // 2


def is_interrupted(cell: int) -> bool:
    """Whether the very last turn was out of scope."""
    return bool(cell % 2)


def after(cell: int, intent: int) -> int:
    """The cell after a turn with this intent."""
    return cell_of(intent) if intent else cell_of(last_intent(cell), interrupted=True)


def to_state(cell: int, spec: Spec) -> dict[str, Any]:
    """Intents go by name, so that a state outlives the retraining of its model."""
    intent = spec.intents[last_intent(cell)] if last_intent(cell) else None
    return {"version": STATE_VERSION, "intent": intent, "interrupted": is_interrupted(cell)}


def from_state(state: Mapping[str, Any], spec: Spec) -> int:
    try:
        version, intent, interrupted = state["version"], state["intent"], state["interrupted"]
    except (KeyError, TypeError) as error:
        raise UsageError(f"{brief(state)} is not a saved state; pass `session.state`") from error
    if version != STATE_VERSION:
        raise UsageError(
            f"the state has version {brief(version)}, from a later release; upgrade silstm"
        )
    return cell_of(0 if intent is None else spec.intent_number(intent), bool(interrupted))
