"""A pretrained encoder's word pieces. Tags stay on our own tokens, so offsets never move."""

from collections.abc import Sequence

import numpy as np

from silstm.errors import needs_extra
from silstm.model.graphs import Array

MAX_PIECES = 512


class Pieces:
    def __init__(self, serialised: str) -> None:
        """From a tokenizer's JSON, as a model folder holds it."""
        self.serialised = serialised
        with needs_extra("accurate"):
            from tokenizers import Tokenizer
        self._tokenizer = Tokenizer.from_str(serialised)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def __call__(self, turns: Sequence[list[str]], length: int) -> dict[str, Array]:
        """`pieces` [turns, pieces], -1 for padding, and each token's first piece in `firsts`."""
        rows = [self._split(words) for words in turns]
        ids = np.full((len(rows), max(len(pieces) for pieces, _ in rows)), -1)
        firsts = np.zeros((len(rows), length), np.int64)
        for row, (pieces, places) in enumerate(rows):
            ids[row, : len(pieces)] = pieces
            firsts[row, : len(places)] = places
        return {"pieces": ids, "firsts": firsts}

    def _split(self, words: list[str]) -> tuple[list[int], list[int]]:
        encoding = self._tokenizer.encode(words, is_pretokenized=True)
        pieces, owners = encoding.ids or [0], encoding.word_ids
        first = {word: place for place, word in reversed(list(enumerate(owners)))}
        # A token that the tokenizer drops is read at the first piece.
        places = [first.get(word, 0) for word in range(len(words))]
        if len(pieces) > MAX_PIECES:  # one piece a token always fits
            return [pieces[place] for place in places], list(range(len(words)))
        return pieces, places
