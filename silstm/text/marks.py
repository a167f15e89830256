"""The few punctuation marks that change what a turn means. Tokens pass over all of them."""

import re

from silstm.text.function_words import NEGATORS, QUESTION_WORDS, any_of
from silstm.text.tokens import Tokens

_MARK = re.compile(r"[-,，、。.;；:：!！?？/／~～–—－…*×]")
_QUESTION_MARK = re.compile(r"\s*[?？]")
_asks = re.compile(any_of(QUESTION_WORDS)).search


def meaningful_marks(text: str, tokens: Tokens) -> dict[int, str]:
    """By the token that each follows.

    "," parts two digits (2-3度), or a negator from what it does not negate (不，打开后备箱).
    "?" makes a question of a state (车窗关了？).
    """
    symbols, starts, ends = tokens.symbols, tokens.starts, tokens.ends
    if len(symbols) == len(text) or not symbols:
        return {}
    marks = {
        place: ","
        for place, (end, start) in enumerate(zip(ends, starts[1:], strict=False))
        if _MARK.search(text, end, start)
        if symbols.endswith(NEGATORS, 0, place + 1) or (text[end - 1] + text[start]).isdigit()
    }
    if symbols[-1] in "了着" and _QUESTION_MARK.match(text, ends[-1]) and not _asks(symbols):
        marks[len(symbols) - 1] = "?"
    return marks


def marked_symbols(text: str, tokens: Tokens) -> str:
    """The form in which two wordings of one sentence are equal."""
    if marks := meaningful_marks(text, tokens):
        return "".join(symbol + marks.get(n, "") for n, symbol in enumerate(tokens.symbols))
    return tokens.symbols
