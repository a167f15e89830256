"""The rows of the embedding table that stand for each token. Row 0 is padding.

Characters have fixed rows and everything else is hashed, so a model holds no word of its corpus
and any two character models share their rows.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from zlib import crc32

import numpy as np

from silstm.model.graphs import Array
from silstm.text.tokens import FIRST_WORD_SYMBOL, code_points

CHARACTER_ROWS = 8192
LATIN_ROWS = range(7168, CHARACTER_ROWS)
_RARE_ROWS = range(6912, 7168)
SEGMENT_ROWS = 32768  # jieba's words, followed by the four places in a word
SPELLING_ROWS = 8192  # a spaced word's prefixes, suffixes and shape
SPELLING_COLUMNS = 6
_LETTER_COLUMNS = 14  # a word's first bytes, between marks for its two ends


@cache
def common_characters() -> str:
    """ASCII and the 6,763 characters of GB 2312: row n + 1 stands for the nth."""
    pairs = bytes(b for row in range(0xB0, 0xF8) for cell in range(0xA1, 0xFF) for b in (row, cell))
    han = pairs[: 2 * 3755] + pairs[2 * 3760 :]  # five cells of the table are empty
    return "".join(map(chr, range(33, 127))) + "°℃〇" + han.decode("gb2312")


@cache
def _character_table() -> Array:
    rare = np.resize(np.array(_RARE_ROWS, np.int32), FIRST_WORD_SYMBOL)
    latin = np.resize(np.array(LATIN_ROWS, np.int32), 0x110000 - FIRST_WORD_SYMBOL)
    table = np.concatenate([rare, latin])
    common = np.frombuffer(code_points(common_characters()), np.uint32)
    table[common] = np.arange(1, len(common) + 1)
    table[ord("\n")] = 0
    return table


def character_rows(symbols: str) -> Array:
    return _character_table().take(np.frombuffer(code_points(symbols), np.uint32))


def checksum(word: str) -> int:
    return crc32(word.lower().encode(errors="replace"))


def segment_row(word: str) -> int:
    return CHARACTER_ROWS + checksum(word) % SEGMENT_ROWS


def segment_rows(words: Iterable[str]) -> list[tuple[int, int]]:
    """For each character, the row of its jieba word and of its place in that word."""
    single, first, inner, last = range(
        CHARACTER_ROWS + SEGMENT_ROWS, CHARACTER_ROWS + SEGMENT_ROWS + 4
    )
    return [
        (segment_row(word), place)
        for word in words
        for place in ([single] if len(word) == 1 else [first, *[inner] * (len(word) - 2), last])
    ]


class WordRows:
    """A spaced word's own row (1 if training never saw it), those of its spelling, its letters."""

    def __init__(self, vocabulary: Sequence[int], letters: bool) -> None:
        self._rows = {code: row for row, code in enumerate(vocabulary, 2)}
        self._first_spelling = len(vocabulary) + 2
        self._letters = _LETTER_COLUMNS * letters
        self.size = self._first_spelling + SPELLING_ROWS
        self.columns = 1 + SPELLING_COLUMNS + self._letters

    def __call__(self, word: str) -> list[int]:
        shape = re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "0", word))
        parts = (f"<{word[:2]}", f"<{word[:4]}", f"{word[-2:]}>", f"{word[-3:]}>", f"{word[-4:]}>")
        spelling = (self._first_spelling + checksum(p) % SPELLING_ROWS for p in (*parts, shape))
        letters = f"<{word.lower()}>".encode(errors="replace").ljust(self._letters, b"\0")
        return [self._rows.get(checksum(word), 1), *spelling, *letters[: self._letters]]
