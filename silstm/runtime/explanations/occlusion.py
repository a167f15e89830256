"""What the network makes of a request with one of its words, or its memory, left out."""

from itertools import accumulate, pairwise
from math import ceil

from silstm.lexicon import Lexicon
from silstm.model.memory import EMPTY
from silstm.model.predictor import Predictor
from silstm.runtime.explanations.results import Word
from silstm.runtime.nlu.confidence import log_odds
from silstm.runtime.nlu.intents import choose_intents
from silstm.runtime.nlu.request import Options, Request
from silstm.text.tokens import Tokens
from silstm.text.words import segmenter

MOST_WORDS = 32  # of one request; in a longer one, neighbouring words are left out together


def _words(tokens: Tokens) -> list[tuple[int, int]]:
    """Each word's span in the text."""
    edges = list(accumulate(map(len, segmenter().cut(tokens.symbols, HMM=False)), initial=0))
    edges = [*edges[: -1 : ceil((len(edges) - 1) / MOST_WORDS)], edges[-1]]
    return [(tokens.starts[first], tokens.ends[last - 1]) for first, last in pairwise(edges)]


class Occlusion:
    """One batch: the request less each of its words, then less its memory."""

    def __init__(
        self, predictor: Predictor, lexicon: Lexicon, request: Request, expect: str | None
    ) -> None:
        self._whole, self._spans, text = request.probabilities, _words(request.tokens), request.text
        first, last = self._spans[0][0], self._spans[-1][1]
        shortened = [f"{text[first:start]} {text[end:last]}" for start, end in self._spans]
        split = {n: predictor.featurise.split(each) for n, each in enumerate(shortened)}
        left = {n: tokens for n, tokens in split.items() if tokens.symbols}
        texts = [shortened[n] for n in left]
        encodings = predictor.encode(texts, list(left.values()), lexicon, expect)
        self._less_a_word = {
            n: Request(shortened[n], left[n], encoding, cell=request.cell, past=request.past)
            for n, encoding in zip(left, encodings, strict=True)
        }
        self._less_memory = Request(text, request.tokens, request.encoding, cell=EMPTY)
        options = Options(expect=expect)
        choose_intents(predictor, [*self._less_a_word.values(), self._less_memory], options)

    def words(self, intent: int, text: str) -> tuple[Word, ...]:
        whole, words = log_odds(self._whole[intent]), []
        for n, (start, end) in enumerate(self._spans):
            rest = self._less_a_word.get(n)
            # With no word left, every intent is as likely.
            without = rest.probabilities[intent] if rest else 1 / len(self._whole)
            words.append(Word(text[start:end], start, end, whole - log_odds(without), without))
        return tuple(words)

    def without_memory(self, intent: int) -> float:
        return self._less_memory.probabilities[intent]
