"""Choosing a varied few among the unsure turns, by greedy facility location."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from silstm.evaluation.suggest.candidates import Suggestion
from silstm.text.normalise import match_key

_UNRELATED = 0.3  # the share of characters that any two turns may have in common
_ACROSS_INTENTS = 0.5  # how much a label says of a like turn that was parsed as another intent
_MOST_REFUSED = 0.25  # of the picks, while other turns are left

Matrix = NDArray[np.float32]


def _wording(candidate: Suggestion) -> str:
    """The text with a mark in place of each slot."""
    text = candidate.turn.text
    for span in reversed(candidate.labels.spans):
        text = f"{text[: span.start]}*{text[span.end :]}"
    return match_key(text)


def _similarities(candidates: Sequence[Suggestion], intents: NDArray[np.intp]) -> Matrix:
    """[candidate, candidate], from 0 to 1: the mean of that of the texts and of the wordings."""
    texts = [match_key(candidate.turn.text) for candidate in candidates]
    wordings = list(map(_wording, candidates))
    similar: Matrix = process.cdist(texts, texts, scorer=fuzz.ratio, dtype=np.float32)
    similar += process.cdist(wordings, wordings, scorer=fuzz.ratio, dtype=np.uint8)
    similar /= 200
    similar -= _UNRELATED
    similar /= 1 - _UNRELATED
    np.multiply(similar, _ACROSS_INTENTS, out=similar, where=intents[:, None] != intents)
    return similar.clip(0, 1, out=similar)


def select(candidates: Sequence[Suggestion], count: int) -> list[Suggestion]:
    """Each pick is the unsure turn that is most like the unsure turns that no pick is like yet."""
    if not candidates:
        return []
    _, intents = np.unique(["#".join(c.labels.intents) for c in candidates], return_inverse=True)
    similar = _similarities(candidates, intents)
    weights = np.array([c.weight for c in candidates], np.float32)
    doubts = np.array([c.doubt / c.count for c in candidates])
    refused = np.array([c.refused for c in candidates])
    covered = np.zeros(len(candidates), np.float32)
    gains = (similar @ weights).astype(np.float64)
    picks_of_intent = np.zeros(intents.max() + 1)
    is_left = np.ones(len(candidates), bool)
    picks: list[Suggestion] = []
    for _ in range(min(count, len(candidates))):
        is_open = is_left & ~refused
        if not is_open.any() or (refused & ~is_left).sum() < _MOST_REFUSED * count:
            is_open = is_left
        # The root keeps one large family of rewordings from taking pick after pick.
        worth = doubts * (1 - covered) * np.sqrt(gains.clip(0) / (1 + picks_of_intent[intents]))
        best = int(np.where(is_open, worth, -1).argmax())
        picks.append(candidates[best])
        is_left[best] = False
        picks_of_intent[intents[best]] += 1
        nearer = np.flatnonzero(similar[best] > covered)
        before, after = covered[nearer, None], similar[best, nearer, None]
        gains -= weights[nearer] @ (similar[nearer].clip(before, after) - before)
        covered[nearer] = after[:, 0]
    return picks
