"""The intent stage, the only one that walks each session in order."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from silstm.model.graphs import Array, Graph
from silstm.model.memory import EMPTY, after
from silstm.model.predictor import Chosen

# Below this probability, an intent was not meant, however few the application allows.
_PLAUSIBLE = 0.003
# From this probability on, a command is plain enough to break out of an open question.
_PLAIN = 0.8


class Limit(NamedTuple):
    """The intents that the application allows, and whether it has just asked a question."""

    intents: frozenset[int]
    asking: bool
    of_rules: frozenset[str] = frozenset()  # those that only a rule has

    def apply(self, scores: Array) -> Array:
        allowed = np.isin(np.arange(scores.shape[1]), list(self.intents)) & (scores > _PLAUSIBLE)
        kept = scores * (allowed | (self.asking & (scores > _PLAIN)))
        kept[:, 0] = np.maximum(scores[:, 0], _PLAUSIBLE)
        before, now = (np.minimum(s.sum(1, keepdims=True), 1) for s in (scores, kept))
        scaled: Array = np.minimum(kept * before / now, 1)
        return scaled


def choose_intents(
    stage: Graph,
    summaries: Array,
    sessions: Sequence[Hashable],
    cells: dict[Hashable, int],
    limit: Limit | None,
    overrule: Callable[[int, int, list[float]], Chosen | None] | None = None,
) -> tuple[list[Chosen], list[list[float]]]:
    """Each turn's intents and every probability. It updates `cells`; the session None has none.

    `overrule` gets each turn's row, cell and probabilities, and may choose in the network's place.
    """
    choices: list[Chosen] = [()] * len(sessions)
    probabilities: list[list[float]] = [[]] * len(sessions)
    waves = _waves(sessions)
    for wave in waves:
        memory = [cells.get(sessions[turn], EMPTY) for turn in wave]
        summary = summaries if len(waves) == 1 else summaries.take(wave, 0)
        scores, *several = stage({"summary": summary, "memory": np.array(memory, np.int64)})
        scores = limit.apply(scores) if limit else scores
        rows, likeliest = scores.tolist(), scores.argmax(1).tolist()
        counts = several[0].tolist() if several else ()
        for row, (turn, cell, own) in enumerate(zip(wave, memory, rows, strict=True)):
            chosen: Chosen = (likeliest[row],)
            if counts and counts[row] > 1 and chosen[0]:
                chosen = _in_spoken_order(own, counts[row], several[1][row])
            if overrule:
                chosen = overrule(turn, cell, own) or chosen
            choices[turn], probabilities[turn] = chosen, own
            cells[sessions[turn]] = after(cell, chosen[-1])
        cells.pop(None, None)
    return choices, probabilities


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
