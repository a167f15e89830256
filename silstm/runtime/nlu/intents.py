"""The network's choice of intents, within those that the application allows."""

from collections.abc import Sequence

import numpy as np

from silstm.model.graphs import Array
from silstm.model.memory import last_intent
from silstm.model.predictor import Chosen, Predictor
from silstm.model.relations import REPAIRS, Relation
from silstm.model.spec import Spec
from silstm.runtime.dialog.follow_ups import SURELY_WHOLE, with_follow_ups
from silstm.runtime.nlu.request import Limit, Options, Request

# Below this probability, an intent was not meant, however few the application allows.
_PLAUSIBLE = 0.003
# From this probability on, a command is plain enough to break out of an open question.
_PLAIN = 0.8
_SURE_REPAIR = 0.9
_ONLY_A_FOLLOW_UP = np.eye(len(Relation), dtype=np.float32)[Relation.SAME_BOTH]


def choose_intents(predictor: Predictor, requests: Sequence[Request], options: Options) -> None:
    """Set each request's `probabilities` and `chosen`."""
    outputs = predictor.intents([r.encoding for r in requests], [r.cell for r in requests])
    scores, spec = outputs["probabilities"], predictor.featurise.spec
    if spec.follow_ups and not options.expect:  # an answer's few words leave nothing out
        for row, request in enumerate(requests):
            _allow_for_follow_up(request, scores[row], outputs["kinship"][row], spec)
    if options.limit:
        scores = limited(scores, options.limit)
    for request, own in zip(requests, scores.tolist(), strict=True):
        request.probabilities, request.chosen = own, (own.index(max(own)),)
    if "counts" in outputs:
        several = zip(requests, outputs["counts"].tolist(), outputs["positions"], strict=True)
        for request, count, positions in several:
            if count > 1 and request.chosen[0]:
                request.chosen = _in_spoken_order(request.probabilities, count, positions)


def _allow_for_follow_up(request: Request, scores: Array, kinship: Array, spec: Spec) -> None:
    """Change `scores` in place, and say how likely the request is to go on from the last."""
    follow_up = request.encoding.get("follow_up")
    assert follow_up is not None
    request.repairs = bool(request.past and follow_up[REPAIRS] > 0.5)  # a whole request may, too
    if follow_up[Relation.WHOLE] > SURELY_WHOLE:
        return
    # The last request may have expired, or have been a rule's, of which the network knows nothing.
    last = last_intent(request.cell)
    is_there = request.past and request.past[0].intent == spec.intents[last]
    if not request.past and follow_up[REPAIRS] > _SURE_REPAIR:  # there is nothing to repair
        follow_up = np.concatenate([_ONLY_A_FOLLOW_UP, follow_up[REPAIRS:]])
    scores[:], continuing = with_follow_ups(scores, follow_up, kinship, last if is_there else 0)
    if (best := int(scores.argmax())) and is_there:
        request.continuing = {spec.intents[best]: float(continuing[best] / scores[best])}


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
