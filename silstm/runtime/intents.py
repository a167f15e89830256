"""The intent stage, the only one that walks each session in order."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from silstm.runtime.memory import after
from silstm.runtime.stages import Array, Stage

# Below this probability, an intent was not meant, however few the application allows.
_PLAUSIBLE = 0.003
# From this probability on, a command is plain enough to break out of an open question.
_PLAIN = 0.8

Choice = tuple[tuple[int, ...], list[float]]  # the intents in spoken order; every probability


class Limit(NamedTuple):
    """The intents that the application allows, and whether it has just asked a question."""

    intents: frozenset[int]
    asking: bool

    def apply(self, probabilities: list[float]) -> list[float]:
        kept = [
            p
            if n == 0 or (n in self.intents and p > _PLAUSIBLE) or (self.asking and p > _PLAIN)
            else 0
            for n, p in enumerate(probabilities)
        ]
        kept[0] = max(kept[0], _PLAUSIBLE)
        scale = min(sum(probabilities), 1) / min(sum(kept), 1)
        return [min(p * scale, 1.0) for p in kept]


def choose_intents(
    stage: Stage,
    summaries: Array,
    sessions: Sequence[Hashable],
    cells: dict[Hashable, int],
    limit: Limit | None,
) -> list[Choice]:
    """Choose each turn's intents, and update `cells`. The session None has no memory."""
    choices: list[Choice] = [((), [])] * len(sessions)
    for wave in _waves(sessions):
        memory = [cells.get(sessions[turn], 0) for turn in wave]
        summary = summaries if len(wave) == len(sessions) else summaries[wave]
        scores, *several = stage({"summary": summary, "memory": np.array(memory, np.int64)})
        for row, probabilities in enumerate(scores.tolist()):
            if limit:
                probabilities = limit.apply(probabilities)
            chosen: tuple[int, ...] = (probabilities.index(max(probabilities)),)
            if several and chosen[0] and several[0][row] > 1:
                chosen = _in_spoken_order(probabilities, several[0][row], several[1][row])
            turn = wave[row]
            choices[turn] = chosen, probabilities
            if sessions[turn] is not None:
                cells[sessions[turn]] = after(memory[row], chosen[-1])
    return choices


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
