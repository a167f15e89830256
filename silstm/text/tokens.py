"""Tokens with their spans in the caller's text.

A token is a Chinese character, a digit or a whole Latin word. Each is written as one code point,
its *symbol*, so that a turn is a string whose indices are token numbers: thesaurus matching and
table lookups then run on whole batches in library code.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from silstm.text.normalise import MARK, NUMBER_SIGN, WORD, fold

# Unicode planes 4 to 13 are unassigned, so no folded character collides with a word's symbol.
FIRST_WORD_SYMBOL = 0x40000
_WORD_SYMBOLS = 0xA0000

# A Latin word, or a run of characters that are each a token.
_PIECE = re.compile(f"({WORD})|{NUMBER_SIGN}|[^a-z .:'{MARK}-]+")
_needs_splitting = re.compile(f"[a-z .:'{MARK}-]").search
# A spaced word, less the sentence punctuation stuck to its end.
_SPACED = re.compile(r"[^\s.]+(?=\.\s*$)(?<=\w)|\S+?(?=[,?!;，。？！]*(?:\s|$))")


@dataclass(slots=True)
class Tokens:
    symbols: str
    starts: Sequence[int]
    ends: Sequence[int]


def _symbol(token: str) -> str:
    if len(token) == 1 and not "\ud800" <= token <= "\udfff":
        return token
    plain = token.replace(MARK, "").replace("'", "").encode(errors="replace")
    return chr(FIRST_WORD_SYMBOL + crc32(plain) % _WORD_SYMBOLS)


def split_characters(text: str) -> Tokens:
    """The tokens of Chinese text. Spaces, punctuation and emoji are passed over."""
    folded = fold(text)
    if not _needs_splitting(folded):
        return Tokens(folded, range(len(folded)), range(1, len(folded) + 1))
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
    """The tokens of a language that puts spaces between its words."""
    words = list(_SPACED.finditer(text))
    symbols = "".join([_symbol(word[0].lower()) for word in words])
    return Tokens(symbols, [word.start() for word in words], [word.end() for word in words])
