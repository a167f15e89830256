"""Cutting a turn at its punctuation."""

import re
from itertools import pairwise

from silstm.text.tokens import Tokens

# Not a space, which recognisers put anywhere, nor 、, which lists the things of one clause.
_PAUSE = re.compile(r"[，,。；;！!？?…~～\n]|\.(?!\w)|(?<![0-9A-Za-z])\.")


def clause_spans(text: str, tokens: Tokens) -> list[tuple[int, int]]:
    """Each clause's first token and one past its last, as `Tokens.part` takes them."""
    count = len(tokens.symbols)
    if not count:
        return []
    pauses = _PAUSE.finditer(text, tokens.starts[0], tokens.ends[-1])
    between = (tokens.covering(*pause.span()) for pause in pauses)
    cuts = {first for first, last in between if first == last and not _in_number(tokens, first)}
    return list(pairwise(sorted({0, *cuts, count})))


def split_clauses(text: str, tokens: Tokens) -> list[Tokens]:
    """The clauses of `tokens`, which may be only a part of the text's."""
    return [tokens.part(*span) for span in clause_spans(text, tokens)]


def _in_number(tokens: Tokens, place: int) -> bool:
    """A lone mark between two digits, as in 1,200."""
    is_tight = tokens.starts[place] - tokens.ends[place - 1] == 1
    return is_tight and tokens.symbols[place - 1 : place + 1].isdigit()
