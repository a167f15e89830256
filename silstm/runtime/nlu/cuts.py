"""Where a turn is cut into requests.

The model's own boundary head knows its domain and its names, and the shared form network knows how
Chinese joins requests. Each alone misses about half of the joints that have no connective.
"""

from bisect import bisect
from collections.abc import Callable, Sequence
from math import exp, log
from typing import NamedTuple

import numpy as np

from silstm.model.graphs import Array

CUT_THRESHOLD = -3.0  # log odds: a place that each network puts below is surely no cut
HOPELESS = -1.5  # the two networks' log odds, below which the sides are not worth reading
_LIKELY, _SURE = 0.5, 0.97
_SHORTEST_REQUEST = 2  # tokens

# Terms of a cut's log odds, chosen on joined and single dev turns of three domains.
_SHARED_WEIGHT = 0.35  # the form network's share of the two networks' mean
_BIAS = 3.0  # each network is slow to cut what only the other can see
_SIDE_WEIGHT, _WHOLE_WEIGHT = 0.5, 0.4  # sure sides speak for a cut, and a sure whole against it
_SAME_INTENT, _REFUSED_SIDE = -3.0, -1.0
_RIVALS = -0.5  # in place of the same intent's and the sides' terms
_USUAL_CLAUSE_SHARE = 0.02  # in a domain of wordier requests, a cut means less

Judge = Callable[[int, int, int], float]  # from the edge before a cut, its place and the next edge


class Guess(NamedTuple):
    """The model's likeliest intent for some words, or None, and its best intent's probability."""

    intent: str | None
    chance: float
    rivals: bool = False  # whether it gives another value than its neighbour for one argument


def _chance_of(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))


def around(chances: Array, place: int) -> float:
    """Where a request may start at a token or at its neighbour, their probabilities add up."""
    return min(float(chances[place - 1 : place + 2].sum()), 1)


def cut(chances: Array, judge: Judge | None = None) -> tuple[list[int], float]:
    """The requests' edges, from each token's probability of starting one, and their probability.

    `judge` gives each possible cut a better probability, from the likely request on each side.
    """
    edges, certainty = [0, len(chances)], 1.0
    refused: list[int] = []
    expected = np.flatnonzero(chances > _LIKELY).tolist()
    for place in np.argsort(-chances).tolist():
        if chances[place] < _chance_of(CUT_THRESHOLD):
            break
        first, last = edges[(after := bisect(edges, place)) - 1 : after + 1]
        if min(place - first, last - place) < _SHORTEST_REQUEST:
            continue
        if judge and any(abs(place - other) == 1 for other in refused):
            continue
        others = [n for n in expected if abs(n - place) > _SHORTEST_REQUEST and n not in refused]
        first = max([first, *(n for n in others if n < place)])
        last = min([last, *(n for n in others if n > place)])
        chance = judge(first, place, last) if judge else around(chances, place)
        # In 关窗打开座椅加热, a doubtful cut on each side of 打开 is really one cut.
        is_crowded = any(abs(place - edge) == _SHORTEST_REQUEST for edge in edges[1:-1])
        if chance > (_SURE if is_crowded else _LIKELY):
            edges.insert(after, place)
            certainty *= chance
        else:
            refused.append(place)
            certainty *= 1 - (chance if judge else float(chances[place]))
    return edges, certainty


def by_networks(shared: float, own: float | None) -> float:
    """A cut's log odds, from the form network's probability and any boundary head's."""
    if own is None:
        return _log_odds(shared)
    return _SHARED_WEIGHT * _log_odds(shared) + (1 - _SHARED_WEIGHT) * _log_odds(own) + _BIAS


def unread(shared: float, own: float | None) -> float:
    """A cut's probability without reading its sides, either of which might be refused."""
    return _chance_of(by_networks(shared, own) + _REFUSED_SIDE)


def weighed(
    shared: float, own: float | None, sides: Sequence[Guess], whole: Guess, clause_share: float
) -> float:
    """A cut's probability, once the model has read its two sides and the whole turn."""
    odds = by_networks(shared, own)
    if all(side.rivals for side in sides):  # 打开空调打开天窗 cannot be one call
        return _chance_of(odds + _RIVALS)
    if own is not None:
        odds += _SIDE_WEIGHT * _log_odds(min(side.chance for side in sides))
        odds -= _WHOLE_WEIGHT * _log_odds(whole.chance)
    odds -= log(max(clause_share / _USUAL_CLAUSE_SHARE, 1))
    before, after = (side.intent for side in sides)
    return _chance_of(
        odds + (_SAME_INTENT * (before == after) if before and after else _REFUSED_SIDE)
    )


def _log_odds(chance: float) -> float:
    """Within ±7, so that no one term outweighs all the others."""
    return log((chance + 1e-3) / (1 + 1e-3 - chance))
