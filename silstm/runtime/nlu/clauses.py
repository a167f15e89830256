"""Fitting the requests of a turn to rules, whose sentences the networks may never have seen."""

import re
from itertools import pairwise
from typing import TYPE_CHECKING

from silstm.lexicon import Lexicon
from silstm.text.clauses import clause_spans
from silstm.text.function_words import CONNECTIVES, any_of
from silstm.text.tokens import Tokens

if TYPE_CHECKING:
    from silstm.templates import Rules

_CONNECTIVES = re.compile(f"{any_of(CONNECTIVES)}+(?=..)")


def wordings(request: Tokens) -> list[Tokens]:
    """A request, and the same less any leading words that only tie it to its neighbours."""
    found = _CONNECTIVES.match(request.symbols)
    return [request, request.part(found.end(), len(request.symbols))] if found else [request]


def along_rules(
    text: str, tokens: Tokens, cuts: list[int], rules: "Rules", lexicon: Lexicon
) -> list[int]:
    """The requests' edges, with one inside a rule's clause moved to that clause's own.

    A turn of nothing but such clauses is cut at each. One of them alone makes no cut, because
    what follows may take it back: 打开冰箱，算了. A wildcard may hold two requests, so a cut
    inside it stands.
    """
    clauses, edges = clause_spans(text, tokens), set(cuts)
    if len(clauses) == 1:
        return cuts
    ruled = {
        clause: match
        for clause in clauses
        for wording in wordings(tokens.part(*clause))
        if (match := rules.match(text, wording, lexicon))
    }
    for (first, last), match in ruled.items():
        inside = set() if match.wildcards else edges.intersection(range(first + 1, last))
        if inside or len(ruled) == len(clauses):
            edges = edges - inside | {first, last}
    return sorted(edges)


def rules_confirm(
    text: str, tokens: Tokens, edges: list[int], rules: "Rules", lexicon: Lexicon
) -> bool:
    """Whether each cut is between two rules' sentences, or at the mark that ends one."""

    def is_sentence(part: Tokens) -> bool:
        found = (
            rules.match(text, each, lexicon) or rules.match_near(text, each, lexicon, None)
            for each in wordings(part)
        )
        return any(match and not match.wildcards for match in found)

    ruled = [is_sentence(tokens.part(*span)) for span in pairwise(edges)]
    marks = {last for _, last in clause_spans(text, tokens)}
    return all(
        before and (after or cut in marks)
        for cut, (before, after) in zip(edges[1:-1], pairwise(ruled), strict=True)
    )
