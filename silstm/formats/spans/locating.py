"""Finding slots in a text, for the formats that give their values but not their offsets."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import permutations

from silstm.formats.spans.offsets import Given
from silstm.types import Span

Place = tuple[int, int]
_Value = tuple[Given, list[Place]]

_MOST_PLACES = 16  # of one value; it bounds the search
_MOST_REORDERED = 4  # requests
_MOST_ZEROS = 12  # by which a number may be longer than its text, as 一亿 is


@lru_cache(maxsize=1)
def _numbers(text: str) -> list[tuple[object, Place]]:
    """What a text's numerals say: 二十六 is 26, and 幺零零八六 is "10086"."""
    from silstm.values import find_numbers, resolve

    return [
        (read.value, (start, end))
        for start, end in find_numbers(text)
        for read in (resolve(text[start:end], "number"), resolve(text[start:end], "digits"))
        if read
    ]


def places(text: str, value: str) -> list[Place]:
    """Where a text has a value, or the same number in other words."""
    if not 0 < len(value) <= len(text) + _MOST_ZEROS:
        return []
    # 2 is not a part of 26 or of 2.5, nor "on" of "long".
    before = r"(?<!\d)(?<!\d\.)" if value[0].isdigit() else "(?<![a-z])" * _is_latin(value[0])
    after = r"(?!\.?\d)" if value[-1].isdigit() else "(?![a-z])" * _is_latin(value[-1])
    pattern = f"{before}(?=({re.escape(value)}){after})"
    found = [match.span(1) for match in re.finditer(pattern, text, re.IGNORECASE)]
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", value):
        found += [place for said, place in _numbers(text) if said in (value, float(value))]
    return list(dict.fromkeys(found))[:_MOST_PLACES]


def _is_latin(char: str) -> bool:
    return char.isascii() and char.isalpha()


def _fit(text: str, values: list[_Value], within: Place, request: int) -> list[Span]:
    """One request's spans inside a stretch: each value takes the free place nearest the others."""
    spans: list[Span] = []
    for slot, found in values:
        free = [
            (start, end)
            for start, end in found
            if within[0] <= start and end <= within[1]
            if all(end <= span.start or span.end <= start for span in spans)
        ]
        if free:
            start, end = min(free, key=lambda place: sum(abs(place[0] - s.start) for s in spans))
            value = slot.value or text[start:end]
            spans.append(Span(slot.name, start, end, value, slot.role, request))
    return spans


def _merit(spans: list[Span]) -> tuple[int, int]:
    return sum(span.end - span.start for span in spans), len(spans)


def _in_order(text: str, wanted: list[list[_Value]]) -> list[Span]:
    """Cut the text into a stretch a request, in their order, so as to cover the most characters."""

    @cache
    def best(request: int, start: int) -> list[Span]:
        if request == len(wanted):
            return []
        values = wanted[request]
        ends = {end for _, found in values for _, end in found if end > start} | {start}
        cuts = sorted(ends) if request + 1 < len(wanted) else [len(text)]
        fits = (_fit(text, values, (start, cut), request) + best(request + 1, cut) for cut in cuts)
        return max(fits, key=_merit)

    return best(0, 0)


def locate(text: str, requests: Sequence[Sequence[Given]]) -> tuple[list[int], tuple[Span, ...]]:
    """The requests' indices in spoken order, and the spans of the slots that are in the text.

    The requests keep their order unless more of their slots are found in another.
    """
    wanted = [
        [
            (slot, places(text, slot.heard or ""))
            for slot in sorted(slots, key=lambda slot: -len(slot.heard or ""))
        ]
        for slots in requests
    ]
    given = tuple(range(len(wanted)))
    orders = permutations(given) if len(given) <= _MOST_REORDERED else [given]
    fits = ((order, _in_order(text, [wanted[at] for at in order])) for order in orders)
    order, spans = max(fits, key=lambda fit: _merit(fit[1]))
    return list(order), tuple(sorted(spans, key=lambda span: span.start))
