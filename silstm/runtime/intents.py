"""The intent stage, the only one that walks each session in order."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from silstm.runtime.memory import EMPTY, after
from silstm.runtime.stages import Array, Stage

# Below this probability, an intent was not meant, however few the application allows.
_PLAUSIBLE = 0.003
# From this probability on, a command is plain enough to break out of an open question.
_PLAIN = 0.8

Chosen = tuple[int, ...]  # a turn's intents, in spoken order


class Limit(NamedTuple):
    """The intents that the application allows, and whether it has just asked a question."""

    intents: frozenset[int]
    asking: bool

    def apply(self, scores: Array) -> Array:
        allowed = np.isin(np.arange(scores.shape[1]), list(self.intents)) & (scores > _PLAUSIBLE)
        kept = scores * (allowed | (self.asking & (scores > _PLAIN)))
        kept[:, 0] = np.maximum(scores[:, 0], _PLAUSIBLE)
        before, now = (np.minimum(s.sum(1, keepdims=True), 1) for s in (scores, kept))
        scaled: Array = np.minimum(kept * before / now, 1)
        return scaled


def choose_intents(
    stage: Stage,
    summaries: Array,
    sessions: Sequence[Hashable],
    cells: dict[Hashable, int],
    limit: Limit | None,
) -> tuple[list[Chosen], Array]:
    """Each turn's intents and every probability. It updates `cells`; the session None has none."""
    choices: list[Chosen] = [()] * len(sessions)
    waves, probabilities = _waves(sessions), []
    for wave in waves:
        memory = [cells.get(sessions[turn], EMPTY) for turn in wave]
        summary = summaries if len(waves) == 1 else summaries.take(wave, 0)
        scores, *several = stage({"summary": summary, "memory": np.array(memory, np.int64)})
        probabilities.append(scores := limit.apply(scores) if limit else scores)
        chosen: list[Chosen] = list(zip(scores.argmax(1).tolist(), strict=True))
        for row, count in enumerate(several[0].tolist()) if several else ():
            if count > 1 and chosen[row][0]:
                chosen[row] = _in_spoken_order(scores[row].tolist(), count, several[1][row])
        for turn, cell, intents in zip(wave, memory, chosen, strict=True):
            choices[turn] = intents
            cells[sessions[turn]] = after(cell, intents[-1])
        cells.pop(None, None)
    if len(waves) == 1:
        return choices, probabilities[0]
    return choices, np.concatenate(probabilities)[np.argsort(np.concatenate(waves))]


def _waves(sessions: Sequence[Hashable]) -> list[list[int]]:
    """Every session's first turn, then every second turn, and so on: each wave is one batch."""
    waves: list[list[int]] = [[]]
    depths: dict[Hashable, int] = {}
    for turn, session in enumerate(sessions):
        depth = depths.get(session, 0)
        if session is not None:
            depths[session] = depth + 1
        if depth == len(waves):
            waves.append([])
        waves[depth].append(turn)
    return waves


def _in_spoken_order(probabilities: list[float], count: int, positions: Array) -> tuple[int, ...]:
    possible = [n for n, p in enumerate(probabilities) if n and p]
    likeliest = sorted(possible, key=probabilities.__getitem__, reverse=True)[:count]
    return tuple(sorted(likeliest, key=positions.tolist().__getitem__))
