"""One pass over a log of any size, which keeps a bounded sample of its unsure turns."""

import heapq
import logging
import random
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from silstm.evaluation.differences import BATCH_TURNS
from silstm.evaluation.labels import Labels
from silstm.evaluation.suggest.history import Earlier, History, extended, labels_by
from silstm.runtime.dialog.state import DialogState
from silstm.text.normalise import match_key
from silstm.types import MAX_TURN_CHARACTERS, Example, Turn

if TYPE_CHECKING:
    from silstm.runtime import Pipeline

POOL = 30_000  # different turns; a full pool drops half of them
SESSIONS = 30_000  # past these, the sessions that have been silent longest are dropped

log = logging.getLogger("silstm")


@dataclass(slots=True)
class Suggestion:
    """A turn of the log, where the model was least sure of it."""

    example: Example
    turn: Turn
    labels: Labels
    refused: bool
    history: History  # the latest turns before it
    context: History | None = None  # those that its labels depend on; None if it stands alone
    count: int = 0  # how often the log has it with these intents, at the least
    doubt: float = 0.0  # the sum, over those times, of the chance of a wrong parse

    @property
    def weight(self) -> float:
        """The chance of a wrong parse, times the root of the count so that rare turns get in."""
        return float(self.doubt / self.count**0.5)


def _parsed(nlu: "Pipeline", examples: Iterable[Example]) -> Iterator[Suggestion]:
    states: dict[Hashable, DialogState] = {}
    histories: OrderedDict[Hashable, History] = OrderedDict()
    too_long = 0
    examples = iter(examples)
    while batch := list(islice(examples, BATCH_TURNS)):
        texts, sessions = [e.text.strip() for e in batch], [e.session for e in batch]
        for example, turn in zip(batch, nlu.parse_batch(texts, sessions, states), strict=True):
            too_long += turn.error is not None
            history = histories.pop(example.session, ())
            if turn.error is None and match_key(turn.text):
                labels, refused = labels_by(nlu, turn), turn.intent == nlu.out_of_scope
                yield Suggestion(example, turn, labels, refused, history)
                history = extended(history, Earlier(turn.text, labels, not refused))
            if example.session is not None:
                histories[example.session] = history
        while len(histories) > SESSIONS:
            states.pop(histories.popitem(last=False)[0], None)
    if too_long:
        log.warning(
            "Passed over %d turns of more than %d characters", too_long, MAX_TURN_CHARACTERS
        )


def gather(nlu: "Pipeline", examples: Iterable[Example], most: int) -> list[Suggestion]:
    """The log's different turns, or a sample of `most` that favours the unsure and the frequent."""
    pool: dict[Hashable, Suggestion] = {}
    luck: dict[Hashable, float] = {}
    rng = random.Random(0)

    # Priority sampling (Duffield, Lund and Thorup, 2007). The least sure alone would be too alike.
    def sample(size: int) -> list[Hashable]:
        return heapq.nlargest(size, pool, key=lambda key: pool[key].doubt / luck[key])

    for new in _parsed(nlu, examples):
        doubt = 1 - new.turn.parse_confidence
        if doubt <= 0:  # a training example, or a rule's
            continue
        key = match_key(new.turn.text), new.labels.intents
        if (kept := pool.setdefault(key, new)) is new:
            luck[key] = 1 - rng.random()
        elif new.turn.parse_confidence < kept.turn.parse_confidence:
            new.count, new.doubt = kept.count, kept.doubt
            kept = pool[key] = new
        kept.count += 1
        # A model is too sure of refusing new wordings and new intents, which it most needs.
        kept.doubt += doubt**0.5 if new.refused else doubt
        if len(pool) >= POOL:
            pool = {key: pool[key] for key in sample(POOL // 2)}
            luck = {key: luck[key] for key in pool}
    return [pool[key] for key in sample(most)]
