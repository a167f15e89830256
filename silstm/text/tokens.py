"""Tokens with their spans in the caller's text.

A token is a Chinese character, a digit or a whole Latin word. Each is written as one code point,
its *symbol*, so that a turn is a string whose indices are token numbers: thesaurus matching and
table lookups then run on whole batches in library code.
"""

import codecs
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from silstm.text.markers import blank_markers
from silstm.text.normalise import MARK, NUMBER_SIGN, WORD, fold

# Unicode planes 4 to 13 are unassigned, so no folded character collides with a word's symbol.
FIRST_WORD_SYMBOL = 0x40000
_WORD_SYMBOLS = 0xA0000

# A Latin word, or a run of characters that are each a token.
_PIECE = re.compile(f"({WORD})|{NUMBER_SIGN}|[^a-z .:'{MARK}-]+")
_needs_splitting = re.compile(f"[1*a-z .:'{MARK}-]").search
# Recognisers write 1 for any 一, as in 下1首. Before these words it is how people write it too.
_NUMBERED = "号路期栋幢楼层室月度档挡级"
_ONE_AS_A_WORD = re.compile(f"(?<![0-9a-z-])(?<![0-9][ .:])1(?= *(?![{_NUMBERED}])[\u4e00-\u9fff])")
# A spaced word, then the sentence punctuation stuck to its end. A full stop counts only at the end
# of a turn, and in a word with no other: St. Louis and 9 a.m. keep theirs.
_STUCK = "[,?!;，。？！]"
_SPACED = re.compile(rf"([^\s.]+)(?<=\w)\.+\s*$|(\S+?){_STUCK}*(?=\s|$)")
_to_utf_32 = codecs.getencoder("utf-32-le")  # str.encode would look it up at each call


@dataclass(slots=True)
class Tokens:
    symbols: str
    starts: Sequence[int]
    ends: Sequence[int]

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first token that a stretch of the text touches, and one past the last."""
        return bisect_right(self.ends, start), bisect_left(self.starts, end)

    def part(self, first: int, last: int) -> "Tokens":
        """Some of the tokens, which keep their places in the text."""
        return Tokens(self.symbols[first:last], self.starts[first:last], self.ends[first:last])


def code_points(symbols: str) -> bytes:
    """Four bytes a symbol, the least significant first."""
    return _to_utf_32(symbols, "replace")[0]


def _symbol(token: str) -> str:
    if len(token) == 1 and not "\ud800" <= token <= "\udfff":
        return token
    plain = token.replace(MARK, "").replace("'", "").encode(errors="replace")
    return chr(FIRST_WORD_SYMBOL + crc32(plain) % _WORD_SYMBOLS)


def split_characters(text: str) -> Tokens:
    """The tokens of Chinese text. Spaces, punctuation, emoji and markers are passed over."""
    folded = fold(text)
    if not _needs_splitting(folded):
        length = len(folded)
        return Tokens(folded, range(length), range(1, length + 1))
    spoken = blank_markers(text)
    return _split(folded if spoken is text else fold(spoken))


def name_symbols(name: str) -> str:
    """The symbols that stand for a name in a turn. Nothing in a name is taken for a marker."""
    folded = fold(name)
    return _split(folded).symbols if _needs_splitting(folded) else folded


def _split(folded: str) -> Tokens:
    if "1" in folded:
        folded = _ONE_AS_A_WORD.sub("一", folded)
    symbols = ""
    starts: list[int] = []
    ends: list[int] = []
    for piece in _PIECE.finditer(folded):
        start, end = piece.span()
        if piece[1]:
            symbols += _symbol(piece[1])
            starts.append(start)
            ends.append(end)
        else:
            symbols += piece[0]
            starts += range(start, end)
            ends += range(start + 1, end + 1)
    return Tokens(symbols, starts, ends)


def split_words(text: str) -> Tokens:
    """The words of a spaced language. The punctuation that ends a word is passed over."""
    words = [
        (found.start(), found[1] or found[2]) for found in _SPACED.finditer(blank_markers(text))
    ]
    symbols = "".join([_symbol(word.lower()) for _, word in words])
    return Tokens(symbols, [start for start, _ in words], [start + len(w) for start, w in words])
