"""Turns as the encoder's input arrays. Training and parsing share this code."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from silstm.lexicon import Lexicon
from silstm.model.features.pieces import Pieces
from silstm.model.features.seen import SeenValues
from silstm.model.features.vocabulary import WordRows, character_rows, segment_rows
from silstm.model.features.word_features import word_features
from silstm.model.graphs import Array
from silstm.model.spec import Spec
from silstm.text.normalise import fold
from silstm.text.tokens import Tokens, split_characters, split_words
from silstm.text.words import segmenter

# Each slot has these columns: the first, an inner and the last token of an entry that only sounds
# the same; those of an exact entry; a one-token entry; and "this slot was just asked for".
SLOT_COLUMNS = 8
_EXACT, _SINGLE, _EXPECTED = 3, 6, 7

Match = tuple[str, bool, int, int]  # slot, exact, start, end
Finder = Lexicon | SeenValues


def match_columns(spec: Spec) -> int:
    return max(len(spec.slots), 1) * SLOT_COLUMNS


def words_of(text: str, tokens: Tokens) -> list[str]:
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


class Featuriser:
    """Lays turns out as rows of `length` tokens, with one spare place after each row."""

    def __init__(
        self, spec: Spec, pieces: Pieces | None = None, seen: Finder | None = None
    ) -> None:
        self.spec = spec
        self._columns = {slot: n * SLOT_COLUMNS for n, slot in enumerate(spec.slots)}
        self._width = match_columns(spec)
        self._word_rows = (
            WordRows(spec.vocabulary, spec.letters) if spec.tokens == "words" else None
        )
        self._word_features = word_features() if spec.word_features else None
        self.pieces, self.seen = pieces, seen
        self.split = split_words if self._word_rows else split_characters

    def __call__(
        self, texts: Sequence[str], tokens: Sequence[Tokens], lexicon: Lexicon, expect: str | None
    ) -> dict[str, Array]:
        """The inputs for turns that all have the same number of tokens."""
        length = len(tokens[0].symbols)
        symbols = "\n".join([turn.symbols for turn in tokens]) + "\n"
        found = self.find(texts, tokens, symbols, lexicon)
        if self.seen is not None:
            found = chain(found, self.find(texts, tokens, symbols, self.seen))
        inputs = self.inputs(texts, tokens, symbols, length, found)
        if expect is not None:
            self.mark_expected(inputs["matches"], expect)
        return inputs

    def find(
        self, texts: Sequence[str], tokens: Sequence[Tokens], symbols: str, lexicon: Finder
    ) -> Iterable[Match]:
        """The thesaurus entries in the rows, by their places in `symbols`."""
        if self._word_rows is None:
            return lexicon.matches(symbols)
        return _word_matches(texts, tokens, len(symbols) // len(texts), lexicon)

    def inputs(
        self,
        texts: Sequence[str],
        tokens: Sequence[Tokens],
        symbols: str,
        length: int,
        found: Iterable[Match],
    ) -> dict[str, Array]:
        columns, width = self._columns, self._width
        flags = bytearray(len(symbols) * width)
        for slot, exact, start, end in found:
            column = columns.get(slot)
            if column is None:
                continue
            if end - start == 1:
                flags[start * width + column + _SINGLE] = exact
                continue
            first = start * width + column + _EXACT * exact
            last = first + (end - start - 1) * width
            flags[first] = flags[last + 2] = 1
            if end - start > 2:
                flags[first + width + 1 : last : width] = b"\1" * (end - start - 2)
        shape, steps = (len(texts), length, width), ((length + 1) * width, width, 1)
        inputs: dict[str, Array] = {"matches": np.ndarray(shape, np.uint8, flags, 0, steps)}
        if self.pieces:
            words = [words_of(*turn) for turn in zip(texts, tokens, strict=True)]
            if self._word_rows is None:
                words = [[fold(word) for word in turn] for turn in words]
            inputs |= self.pieces(words, length)
        if self._word_rows:
            ids = np.zeros((len(texts), length, self._word_rows.columns), np.int32)
            for row, text, turn in zip(ids, texts, tokens, strict=True):
                row[: len(turn.symbols)] = list(map(self._word_rows, words_of(text, turn)))
        else:
            characters = character_rows(symbols)
            ids = characters.reshape(len(texts), -1)[:, :length]
            if self._word_features:
                rows = self._word_features(symbols, characters)
                inputs["words"] = rows.reshape(len(texts), -1, rows.shape[1])[:, :length]
            if self.spec.jieba:
                ids = np.pad(ids[..., None], ((0, 0), (0, 0), (0, 2)))
                for row, turn in zip(ids, tokens, strict=True):
                    row[: len(turn.symbols), 1:] = segment_rows(segmenter().cut(turn.symbols))
        inputs["ids"] = ids
        return inputs

    def mark_expected(self, matches: Array, slot: str) -> None:
        """A question asks for a slot, whatever its role."""
        name = self.spec.without_role(slot)
        matches[..., self._columns[name] + _EXPECTED] = 1


def _word_matches(
    texts: Sequence[str], tokens: Sequence[Tokens], stride: int, lexicon: Finder
) -> Iterator[Match]:
    """Match on the thesauri's own tokens, and keep what begins and ends with a spaced word."""
    if not lexicon.slots:
        return
    for row, (text, words) in enumerate(zip(texts, tokens, strict=True)):
        fine = split_characters(text)
        firsts = {start: row * stride + n for n, start in enumerate(words.starts)}
        lasts = {end: row * stride + n for n, end in enumerate(words.ends)}
        for slot, exact, start, end in lexicon.matches(fine.symbols):
            if fine.starts[start] in firsts and fine.ends[end - 1] in lasts:
                yield slot, exact, firsts[fine.starts[start]], lasts[fine.ends[end - 1]] + 1
