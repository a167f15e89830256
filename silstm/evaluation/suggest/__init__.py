"""Active learning: the turns of a log that are most worth labelling."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from silstm.errors import UsageError
from silstm.evaluation.suggest.candidates import Suggestion, gather
from silstm.evaluation.suggest.history import needed_history
from silstm.evaluation.suggest.selection import select
from silstm.evaluation.suggest.sheet import write_suggestions
from silstm.types import Example

if TYPE_CHECKING:
    from silstm.runtime import Pipeline

__all__ = ["MAX_COUNT", "Suggestion", "suggest", "write_suggestions"]

MAX_COUNT = 2000
_SHORTLIST = 2 * MAX_COUNT  # every pair of these is compared


def suggest(nlu: "Pipeline", log: Iterable[Example], count: int = 100) -> list[Suggestion]:
    """Up to `count` turns, best first. The log is streamed, and any labels in it are not read."""
    if not 1 <= count <= MAX_COUNT:
        raise UsageError(f"count is from 1 to {MAX_COUNT:,}, not {count:,}; label in rounds")
    picks = select(gather(nlu, log, _SHORTLIST), count)
    for pick in picks:
        pick.context = needed_history(nlu, pick.turn, pick.history)
    return picks
