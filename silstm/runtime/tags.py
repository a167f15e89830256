"""BIO tags: 0 is outside, 2s + 1 begins slot s and 2s + 2 continues it."""

from collections.abc import Iterable, Sequence

import numpy as np

from silstm.runtime.stages import Array

FORBIDDEN = -1e4

TokenSpan = tuple[int, int, int]  # slot, first token, one past the last token


def to_tags(spans: Iterable[TokenSpan], length: int) -> list[int]:
    tags = [0] * length
    for slot, start, end in spans:
        tags[start:end] = [2 * slot + 1] + [2 * slot + 2] * (end - start - 1)
    return tags


def to_spans(tags: Sequence[int]) -> list[TokenSpan] | None:
    """The spans of a tag sequence, or None if a tag continues a slot that has not begun."""
    spans = []
    start = inside = 0
    for place, tag in enumerate(tags):
        if tag == inside:
            continue
        if inside:
            spans.append((inside // 2 - 1, start, place))
        if tag & 1:
            start, inside = place, tag + 1
        elif tag:
            return None
        else:
            inside = 0
    if inside:
        spans.append((inside // 2 - 1, start, len(tags)))
    return spans


def bio_transitions(slots: int) -> Array:
    """Scores [from, to] that only forbid broken sequences. The extra tag is a turn's edge."""
    size = 2 * slots + 2
    scores = np.zeros((size, size), np.float32)
    for inside in range(2, size - 1, 2):
        scores[:, inside] = 10 * FORBIDDEN
        scores[inside - 1 : inside + 1, inside] = 0
    return scores


def viterbi(emissions: Array, transitions: Array) -> Array:
    """The best tags [turns, tokens] for emissions [turns, tokens, tags]."""
    turns, length, _ = emissions.shape
    into = np.ascontiguousarray(transitions[:-1, :-1].T)  # [to, from]
    scores = [emissions[:, 0] + transitions[-1, :-1]]
    for place in range(1, length):
        scores.append((scores[-1][:, None, :] + into).max(2) + emissions[:, place])
    best = np.empty((turns, length), np.int64)
    best[:, -1] = (scores[-1] + transitions[:-1, -1]).argmax(1)
    for place in range(length - 2, -1, -1):
        best[:, place] = (scores[place] + into[best[:, place + 1]]).argmax(1)
    return best


class TagDecoder:
    def __init__(self, slots: int, learned: list[list[float]] | None) -> None:
        self._learned = learned is not None
        self._transitions = bio_transitions(slots) + np.array(learned or 0, np.float32)

    def __call__(self, best: Array, emissions: Array) -> list[list[TokenSpan]]:
        """Each turn's spans, given each token's best tag alone and all the scores."""
        # Where transitions only forbid, a well-formed sequence of best tags is Viterbi's answer.
        spans: list[list[TokenSpan] | None]
        spans = [None] * len(best) if self._learned else list(map(to_spans, best.tolist()))
        if None in spans:
            rows = [row for row, found in enumerate(spans) if found is None]
            paths = viterbi(emissions[rows], self._transitions).tolist()
            for row, path in zip(rows, paths, strict=True):
                spans[row] = to_spans(path)
        return spans  # type: ignore[return-value]  # Viterbi's paths are well formed
