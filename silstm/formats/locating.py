"""Finding slots in a text, for the formats that give their values but not their offsets."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from silstm.types import Span

Place = tuple[int, int]


class _Value(NamedTuple):
    name: str
    places: list[Place]


def _places(text: str, value: str) -> list[Place]:
    # 2 is not a part of 26, nor "on" of "long".
    before, after = (
        r"[\d.]" if end.isdigit() else "[a-z]" if end.isascii() and end.isalpha() else r"[^\s\S]"
        for end in (value[0], value[-1])
    )
    pattern = rf"(?<!{before})(?=({re.escape(value)})(?!{after.replace('.', '')}))"
    return [match.span(1) for match in re.finditer(pattern, text, re.IGNORECASE)]


def _fit(text: str, values: list[_Value], within: Place, request: int) -> list[Span]:
    """One request's spans inside a stretch: each value takes the free place nearest the others."""
    spans: list[Span] = []
    for name, places in values:
        free = [
            (start, end)
            for start, end in places
            if within[0] <= start and end <= within[1]
            if all(end <= span.start or span.end <= start for span in spans)
        ]
        if free:
            start, end = min(free, key=lambda place: sum(abs(place[0] - s.start) for s in spans))
            spans.append(Span(name, start, end, text[start:end], request=request))
    return spans


def _merit(spans: list[Span]) -> tuple[int, int]:
    return sum(span.end - span.start for span in spans), len(spans)


def locate(
    text: str, requests: Sequence[Sequence[tuple[str, str]]]
) -> tuple[tuple[Span, ...], int]:
    """The spans of each request's (name, value) pairs, and the number of values not found.

    The text is cut into a stretch a request, in their order, so as to cover the most characters.
    """
    wanted = [
        [
            _Value(name, _places(text, value))
            for name, value in sorted(pairs, key=lambda pair: -len(pair[1]))
            if value
        ]
        for pairs in requests
    ]

    @cache
    def best(request: int, start: int) -> list[Span]:
        if request == len(wanted):
            return []
        values = wanted[request]
        ends = {end for value in values for _, end in value.places if end > start} | {start}
        cuts = sorted(ends) if request + 1 < len(wanted) else [len(text)]
        fits = (_fit(text, values, (start, cut), request) + best(request + 1, cut) for cut in cuts)
        return max(fits, key=_merit)

    spans = sorted(best(0, 0), key=lambda span: span.start)
    return tuple(spans), sum(map(len, wanted)) - len(spans)
