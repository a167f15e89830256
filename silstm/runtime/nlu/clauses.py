"""Fitting the requests of a turn to rules, whose sentences the network may never have seen."""

import re
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING

from silstm.lexicon import Lexicon
from silstm.text.tokens import Tokens

if TYPE_CHECKING:
    from silstm.templates import Rules

_CLAUSE_END = re.compile("[，,。；;！!？?]")
_CONNECTIVES = re.compile("(?:然后|接着|之后|顺便|另外|还有|同时|而且|并且|并|再|先)+(?=..)")


def wordings(request: Tokens) -> list[Tokens]:
    """A request, and the same less any leading words that only tie it to its neighbours."""
    found = _CONNECTIVES.match(request.symbols)
    return [request, request.part(found.end(), len(request.symbols))] if found else [request]


def along_rules(
    text: str, tokens: Tokens, parts: list[Tokens], rules: "Rules", lexicon: Lexicon
) -> list[Tokens]:
    """The network's `parts`, with a cut inside a rule's clause moved to that clause's edges.

    A turn of nothing but such clauses is cut at each. One of them alone makes no cut, because
    what follows may take it back: 打开冰箱，算了.
    """
    if not _CLAUSE_END.search(text, tokens.starts[0], tokens.ends[-1]):
        return parts
    length = len(tokens.symbols)
    gaps = enumerate(zip(tokens.ends, tokens.starts[1:], strict=False), 1)
    stops = [place for place, (end, start) in gaps if _CLAUSE_END.search(text, end, start)]
    edges = set(accumulate((len(each.symbols) for each in parts), initial=0))
    clauses = list(pairwise([0, *stops, length]))
    ruled = [
        clause
        for clause in clauses
        if any(rules.match(text, form, lexicon) for form in wordings(tokens.part(*clause)))
    ]
    for first, last in ruled:
        inside = edges.intersection(range(first + 1, last))
        if inside or ruled == clauses:
            edges = edges - inside | {first, last}
    return [tokens.part(*each) for each in pairwise(sorted(edges))]
