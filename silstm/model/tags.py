"""BIO tags: 0 is outside, 2s + 1 begins slot s and 2s + 2 continues it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from silstm.model.graphs import Array

FORBIDDEN = -1e4
# What a tagger that saw few examples does too readily, in log odds: an edge of a slot inside a
# word, and two slots with nothing between them.
_CUT_WORD, _TOUCHING = -3.0, -2.5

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


def viterbi(emissions: Array, transitions: Array, extra: Sequence[Array | float] = ()) -> Array:
    """The best tags [turns, tokens] for emissions [turns, tokens, tags].

    `extra` has, for each token, further scores [to, from] of the step into it.
    """
    turns, length, _ = emissions.shape
    plain = np.ascontiguousarray(transitions[:-1, :-1].T)  # [to, from]
    into = [plain + scores for scores in extra] or [plain] * length
    scores = [emissions[:, 0] + transitions[-1, :-1]]
    for place in range(1, length):
        scores.append((scores[-1][:, None, :] + into[place]).max(2) + emissions[:, place])
    best = np.empty((turns, length), np.int64)
    best[:, -1] = (scores[-1] + transitions[:-1, -1]).argmax(1)
    for place in range(length - 2, -1, -1):
        best[:, place] = (scores[place] + into[place + 1][best[:, place + 1]]).argmax(1)
    return best


def _surely_outside(emissions: Array) -> list[int]:
    """Tokens that a best path leaves outside: a span gains by starting after them instead."""
    begin, inside = emissions[:, 1::2], emissions[:, 2::2]
    restart = np.minimum(begin[1:] - inside[1:], 0)
    gain = emissions[:-1, :1] - np.maximum(begin, inside)[:-1] + restart
    places: list[int] = (gain > 0).all(1).nonzero()[0].tolist()
    return places


class TagDecoder:
    def __init__(self, slots: int, learned: list[list[float]] | None) -> None:
        self._learned = learned is not None
        self._transitions = bio_transitions(slots) + np.array(learned or 0, np.float32)
        self._touching = np.zeros((2 * slots + 1, 2 * slots + 1), np.float32)  # [to, from]
        self._touching[1::2, 1:] = _TOUCHING
        self._in_word = self._touching + _CUT_WORD
        self._in_word[0, 0] = self._in_word[2::2] = 0

    def __call__(
        self,
        best: Array,
        emissions: Array,
        in_word: Array | None = None,
        certainty: Array | None = None,
    ) -> list[list[TokenSpan]]:
        """Each turn's spans, given each token's best tag alone and all the scores.

        `in_word` marks the tokens that continue a word, for a model that reads words.
        `certainty`, each best tag's probability, is lowered where another tag is chosen.
        """
        paths = viterbi(emissions, self._transitions) if self._learned else best
        # A well-formed sequence of best tags that pays no penalty is Viterbi's answer too.
        found = []
        for row, spans in enumerate(map(to_spans, paths.tolist())):
            if spans is None or (in_word is not None and _is_penalised(spans, in_word[row])):
                path = self._searched(
                    paths[row], emissions[row], None if in_word is None else in_word[row]
                )
                spans = to_spans(path.tolist())
                if certainty is not None:
                    certainty[row] = np.where(path == best[row], certainty[row], 1 - certainty[row])
            found.append(spans or [])
        return found

    def _searched(self, tags: Array, emissions: Array, in_word: Array | None) -> Array:
        if in_word is not None:
            extra = [self._in_word if inner else self._touching for inner in in_word]
            path: Array = viterbi(emissions[None], self._transitions, extra)[0]
            return path
        # Viterbi on the broken stretches alone, which in a long turn are a small part.
        tags = tags.copy()
        for before, end in pairwise([-1, *_surely_outside(emissions), len(tags)]):
            stretch = slice(before + 1, end)
            if to_spans(tags[stretch].tolist()) is None:
                tags[stretch] = viterbi(emissions[None, stretch], self._transitions)[0]
        return tags


def _is_penalised(spans: list[TokenSpan], in_word: Array) -> bool:
    previous = -1
    for _, start, end in spans:
        if start == previous or in_word[start] or (end < len(in_word) and in_word[end]):
            return True
        previous = end
    return False
