"""Where two models part on a log, found in a stream."""

from collections.abc import Hashable, Iterable, Iterator
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING

from silstm.evaluation.judging import Mistake, call_mistake
from silstm.evaluation.labels import NO_INTENT, Labels, labels_of
from silstm.runtime.dialog.state import DialogState
from silstm.types import Example, Span

if TYPE_CHECKING:
    from silstm.runtime import Pipeline

BATCH_TURNS = 4096
REMEMBERED_SESSIONS = 100_000  # past these, the sessions that have been silent longest are dropped


def side_by_side(
    old: "Pipeline", new: "Pipeline", examples: Iterable[Example], now: datetime | None = None
) -> Iterator[tuple[Example, Labels, Labels]]:
    """Each turn with both models' labels. Out of scope has one name, whatever each calls it."""
    no_intent = new.out_of_scope or old.out_of_scope or NO_INTENT
    now = now or datetime.now()  # on two clocks, every "in ten minutes" would differ
    old_states: dict[Hashable, DialogState] = {}
    new_states: dict[Hashable, DialogState] = {}
    examples = iter(examples)
    while batch := list(islice(examples, BATCH_TURNS)):
        before = _labels(old, batch, old_states, no_intent, now)
        yield from zip(batch, before, _labels(new, batch, new_states, no_intent, now), strict=True)


def _labels(
    nlu: "Pipeline",
    batch: list[Example],
    states: dict[Hashable, DialogState],
    no_intent: str,
    now: datetime,
) -> list[Labels]:
    sessions = [example.session for example in batch]
    turns = nlu.parse_batch([example.text for example in batch], sessions, states, now=now)
    for session in sessions:
        if session in states:
            states[session] = states.pop(session)  # the dict is kept in order of last use
    for silent in list(islice(states, max(len(states) - REMEMBERED_SESSIONS, 0))):
        del states[silent]
    parsed = [labels_of(turn, nlu.out_of_scope or no_intent) for turn in turns]
    return [Labels((no_intent,)) if p.intents == (nlu.out_of_scope,) else p for p in parsed]


def difference(old: Labels, new: Labels) -> Mistake | None:
    """The first thing in which two parses differ. As in scoring, positions do not count."""
    if not old.same_intents(new):
        return "intent"
    if set(map(_key, old.spans)) != set(map(_key, new.spans)):
        return "value" if old.places() == new.places() else "slot"
    if old.requests(_key) != new.requests(_key):
        return "owner"
    return call_mistake(old, new) if old.arguments and new.arguments else None


def _key(span: Span) -> tuple[str, str | None, str]:
    return span.name, span.role, span.value
