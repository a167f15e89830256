"""What the network makes of a request with one of its words, or its memory, left out."""

from collections.abc import Hashable
from itertools import accumulate, pairwise
from math import ceil

from silstm.correction import Corrector
from silstm.lexicon import Lexicon
from silstm.model.memory import EMPTY
from silstm.runtime.catalogue import Catalogue
from silstm.runtime.engine import Engine, Step
from silstm.runtime.explanations.results import Word
from silstm.runtime.nlu.confidence import Ranking, log_odds
from silstm.text.tokens import Tokens
from silstm.text.words import segmenter
from silstm.types import Turn

MOST_WORDS = 32  # of one request; in a longer one, neighbouring words are left out together


def _words(tokens: Tokens) -> list[tuple[int, int]]:
    """Each word's span in the text."""
    edges = list(accumulate(map(len, segmenter().cut(tokens.symbols, HMM=False)), initial=0))
    edges = [*edges[: -1 : ceil((len(edges) - 1) / MOST_WORDS)], edges[-1]]
    return [(tokens.starts[first], tokens.ends[last - 1]) for first, last in pairwise(edges)]


class Occlusion:
    """One batch: the part of `text` that `step` decided, less each word, then less its memory."""

    def __init__(self, network: Engine, lexicon: Lexicon, text: str, step: Step) -> None:
        self._names, self._step = network.spec.intents, step
        self._spans = _words(step.tokens)
        first, last = self._spans[0][0], self._spans[-1][1]
        texts = [f"{text[first:start]} {text[end:last]}" for start, end in self._spans]
        texts.append(text[first:last])
        cells: dict[Hashable, int] = dict.fromkeys(range(len(self._spans)), step.cell)
        cells[len(self._spans)] = EMPTY
        uncorrected = Catalogue(lexicon, Corrector(lexicon, rule="off"))  # only intents are read
        *self._less_a_word, self._less_memory = network.parse(
            texts, list(cells), cells, uncorrected
        )

    def words(self, intent: int, text: str) -> tuple[Word, ...]:
        whole, words = log_odds(self._step.probabilities[intent]), []
        for (start, end), turn in zip(self._spans, self._less_a_word, strict=True):
            without = self._probability(turn, intent)
            words.append(Word(text[start:end], start, end, whole - log_odds(without), without))
        return tuple(words)

    def without_memory(self, intent: int) -> float:
        return self._probability(self._less_memory, intent)

    def _probability(self, turn: Turn, intent: int) -> float:
        if not isinstance(turn.ranking, Ranking):
            return 1 / len(self._names)  # no word is left, so every intent is as likely
        # What is left may be cut into requests, and the ranking is the first one's.
        found = [each.confidence for each in turn.intents if each.name == self._names[intent]]
        return max([turn.ranking.probabilities[intent], *found])
