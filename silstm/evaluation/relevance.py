"""The token–intent relevance of a turn as a heat map, after Figure 3 of the DGM paper."""

import re
from itertools import accumulate

from silstm.evaluation.labels import NO_INTENT
from silstm.evaluation.rendering import render
from silstm.types import Relevance

_CELL = 34
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def relevance_svg(relevance: Relevance) -> str:
    """A standalone SVG: a row for each intent, a column for each token, darker where relevant."""
    intents = [name or NO_INTENT for name in relevance.intents]
    widths = [max(_CELL, _width(token)) for token in relevance.tokens]
    *lefts, right = accumulate(widths, initial=max(map(_width, intents), default=0))
    svg = render(
        "relevance.svg",
        rows=list(zip(intents, relevance.weights, strict=True)),
        columns=list(zip(relevance.tokens, lefts, widths, strict=True)),
        # A softmax over many tokens gives small weights, so the largest sets the darkest shade.
        peak=max((weight for row in relevance.weights for weight in row), default=0) or 1,
        right=right,
        cell=_CELL,
    )
    return _NOT_IN_XML.sub("\ufffd", svg)


def _width(text: str) -> int:
    """Pixels in the picture's monospaced font, with padding."""
    from rich.cells import cell_len

    return 9 * cell_len(text) + 14
