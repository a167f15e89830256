"""The earlier turns that a turn's labels depend on."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from silstm.evaluation.differences import difference
from silstm.evaluation.labels import NO_INTENT, Labels, labels_of
from silstm.runtime.dialog.state import DialogState
from silstm.text.normalise import match_key
from silstm.types import Turn

if TYPE_CHECKING:
    from silstm.runtime import Pipeline

_MOST_TURNS = 4
_SHORT = 3  # characters: such a turn may be an answer, even where the model fails to see that
_NOTICEABLE = 0.2  # a change in the intent's probability


class Earlier(NamedTuple):
    text: str
    labels: Labels
    in_scope: bool


History = tuple[Earlier, ...]


def labels_by(nlu: "Pipeline", turn: Turn) -> Labels:
    return labels_of(turn, nlu.out_of_scope or NO_INTENT)


def extended(history: History, latest: Earlier) -> History:
    """Of out-of-scope turns in a row only the last is kept: the memory cell knows no more."""
    if history and not history[-1].in_scope and not latest.in_scope:
        history = history[:-1]
    return (*history, latest)[-_MOST_TURNS:]


def _replayed(nlu: "Pipeline", texts: Sequence[str]) -> list[Turn]:
    return nlu.parse_batch(texts, [0] * len(texts), {})


def _changes_with_memory(nlu: "Pipeline", turn: Turn) -> bool:
    states: dict[Hashable, DialogState] = dict(enumerate(map(DialogState, nlu.spec.intents)))
    others = nlu.parse_batch([turn.text] * len(states), list(states), states)
    return any(other.intent != turn.intent for other in others)


def needed_history(nlu: "Pipeline", turn: Turn, history: History) -> History | None:
    """The fewest turns that lead to the same memory, or None if any history will do."""
    if not any(earlier.in_scope for earlier in history):
        # 取消 is out of scope with nothing to cancel, and must not be learned so for every history.
        return history if _changes_with_memory(nlu, turn) else None
    alone = nlu.parse(turn.text)
    is_same = not difference(labels_by(nlu, alone), labels_by(nlu, turn))
    is_steady = abs(alone.confidence - turn.confidence) < _NOTICEABLE
    if is_same and is_steady and len(match_key(turn.text)) > _SHORT:
        return None
    for start in reversed(range(len(history))):
        kept = history[start:]
        again = [labels_by(nlu, t).intents for t in _replayed(nlu, [e.text for e in kept])]
        if kept[0].in_scope and again == [earlier.labels.intents for earlier in kept]:
            return kept
    return history
