"""The network's choice of intents, within those that the application allows."""

from collections.abc import Sequence

import numpy as np

from silstm.model.graphs import Array
from silstm.model.predictor import Chosen, Predictor
from silstm.runtime.nlu.request import Limit, Request

# Below this probability, an intent was not meant, however few the application allows.
_PLAUSIBLE = 0.003
# From this probability on, a command is plain enough to break out of an open question.
_PLAIN = 0.8


def choose_intents(predictor: Predictor, requests: Sequence[Request], limit: Limit | None) -> None:
    """Set each request's `probabilities` and `chosen`."""
    outputs = predictor.intents([r.encoding for r in requests], [r.cell for r in requests])
    scores = limited(outputs["probabilities"], limit) if limit else outputs["probabilities"]
    for request, own in zip(requests, scores.tolist(), strict=True):
        request.probabilities, request.chosen = own, (own.index(max(own)),)
    if "counts" in outputs:
        several = zip(requests, outputs["counts"].tolist(), outputs["positions"], strict=True)
        for request, count, positions in several:
            if count > 1 and request.chosen[0]:
                request.chosen = _in_spoken_order(request.probabilities, count, positions)


def limited(scores: Array, limit: Limit) -> Array:
    """Probabilities [requests, intents], with the other intents' share given to the allowed."""
    allowed = np.isin(np.arange(scores.shape[1]), list(limit.intents)) & (scores > _PLAUSIBLE)
    kept = scores * (allowed | (limit.asking & (scores > _PLAIN)))
    kept[:, 0] = np.maximum(scores[:, 0], _PLAUSIBLE)
    before, now = (np.minimum(s.sum(1, keepdims=True), 1) for s in (scores, kept))
    scaled: Array = np.minimum(kept * before / now, 1)
    return scaled


def _in_spoken_order(probabilities: list[float], count: int, positions: Array) -> Chosen:
    possible = [n for n, p in enumerate(probabilities) if n and p]
    likeliest = sorted(possible, key=probabilities.__getitem__, reverse=True)[:count]
    return tuple(sorted(likeliest, key=positions.tolist().__getitem__))
