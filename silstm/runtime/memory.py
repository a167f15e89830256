"""The memory cell: the last intent that was in scope, and whether the last turn was out of scope.

The cell is one small number, 2 * intent + interrupted. It is 0 at the start of a session.
"""

from collections.abc import Mapping
from typing import Any

from silstm.errors import UsageError
from silstm.runtime.spec import Spec

STATE_VERSION = 1


def after(cell: int, intent: int) -> int:
    return 2 * intent if intent else cell | 1


def to_state(cell: int, spec: Spec) -> dict[str, Any]:
    """Intents go by name, so that a state outlives the retraining of its model."""
    intent = spec.intents[cell // 2] if cell > 1 else None
    return {"version": STATE_VERSION, "intent": intent, "interrupted": bool(cell & 1)}


def from_state(state: Mapping[str, Any], spec: Spec) -> int:
    try:
        version, intent, interrupted = state["version"], state["intent"], state["interrupted"]
    except (KeyError, TypeError) as error:
        raise UsageError(f"{state!r} is not a saved state; pass `session.state`") from error
    if version != STATE_VERSION:
        raise UsageError(f"the state has version {version!r}, from a later release; upgrade silstm")
    return (0 if intent is None else 2 * spec.intent_number(intent)) + bool(interrupted)
