"""Repairs to the tagger's spans, where the text or a thesaurus shows what was meant."""

import re
from collections.abc import Sequence
from itertools import pairwise

from silstm.lexicon import Lexicon
from silstm.lexicon.short_names import POSSESSIVE
from silstm.model.tags import TokenSpan
from silstm.text.tokens import Tokens, split_characters
from silstm.types import Slot, SlotType
from silstm.values.finding import NUMERAL_RUN, find_numbers

_WRITTEN_NUMBER = re.compile("-?[0-9][0-9.:]+|-[0-9]")
_JOINED_DIGITS = re.compile(r"\d+(?:[-~～–—－、/／]\d+)+")
_SHORTEST_JOINED = 4  # tokens; fewer sound like some entry of a large thesaurus by chance
_OPENERS = {")": "(", "）": "（", "]": "[", "】": "【", "》": "《", "”": "“"}
_is_possessive = re.compile(POSSESSIVE).fullmatch

find_number = re.compile(f"{NUMERAL_RUN.pattern}|半").search
has_pronoun = re.compile(POSSESSIVE).search


def whole_numbers(
    spans: list[TokenSpan], text: str, tokens: Tokens, kinds: Sequence[SlotType | None]
) -> list[TokenSpan]:
    """Widen spans that cut through a number, since part of a number is another number.

    Chinese numerals are also parts of names, so they count only in slots that have a type.
    """
    symbols, starts, ends = tokens.symbols, tokens.starts, tokens.ends
    whole: list[TokenSpan] = []
    for slot, first, last in spans:
        for number in (NUMERAL_RUN if kinds[slot] else _WRITTEN_NUMBER).finditer(symbols):
            start, end = number.span()
            if start < first < end and ends[first - 1] == starts[first]:
                first = start
            if start < last < end and ends[last - 1] == starts[last]:
                last = end
        if kinds[slot] == "number":
            others = [span for span in spans if span[2] <= first or last <= span[1]]
            for start, end in _number_phrases(text, tokens):
                is_free = all(span[2] <= start or end <= span[1] for span in others)
                if is_free and start < last and first < end:
                    first, last = min(first, start), max(last, end)
        while whole and first < whole[-1][2]:
            slot, earlier, _ = whole.pop()
            first = min(first, earlier)
        whole.append((slot, first, last))
    return whole


def _number_phrases(text: str, tokens: Tokens) -> list[tuple[int, int]]:
    """The tokens of 二十二度半 and 三成, and of 2-3, of which no part is the number meant."""
    found = find_numbers(text) + [match.span() for match in _JOINED_DIGITS.finditer(text)]
    return [tokens.covering(start, end) for start, end in found]


def whole_names(
    spans: list[TokenSpan], symbols: str, slots: Sequence[str], lexicon: Lexicon
) -> list[TokenSpan]:
    """Join spans that together sound like one entry: 书房抬灯 is the listed 书房台灯."""
    found = lexicon.matches(symbols)
    listed = {(name, first, last) for name, exact, first, last in found if exact}
    for name, _, start, end in sorted(found, key=lambda match: match[2] - match[3]):
        inside = [span for span in spans if span[1] < end and start < span[2]]
        if end - start < _SHORTEST_JOINED or len(inside) < 2:
            continue
        own = [span for span in inside if slots[span[0]] == name]
        is_unlisted = any((name, *span[1:]) not in listed for span in own)
        if is_unlisted and (inside[0][1], inside[-1][2]) == (start, end):
            spans = sorted({*spans, (own[0][0], start, end)} - {*inside}, key=lambda span: span[1])
    return spans


def is_closed_by_next(text: str, start: int, end: int) -> bool:
    """Whether the character after a stretch closes a bracket that opens inside it."""
    closer = text[end : end + 1]
    if closer not in _OPENERS:
        return False
    return text.count(_OPENERS[closer], start, end) > text.count(closer, start, end)


def without_possessives(slots: list[Slot], text: str) -> list[Slot]:
    """Drop the 我 of 我妈妈, where the tagger took it for a second name."""
    kept = [
        slot
        for slot, following in pairwise(slots)
        if slot.name != following.name
        or slot.listed
        or not _is_possessive(split_characters(text[slot.start : following.start]).symbols)
    ]
    return kept + slots[-1:]


def listed_inside(text: str, slot: str, lexicon: Lexicon) -> list[tuple[int, int]]:
    """Where a slot's entries stand in a text, in order. Of two that overlap, the longer is kept."""
    tokens = split_characters(text)
    numbers = NUMERAL_RUN.finditer(tokens.symbols)
    in_a_number = {place for number in numbers for place in range(number.start() + 1, number.end())}
    found = [
        (first, last)
        for name, exact, first, last in lexicon.matches(tokens.symbols)
        if name == slot and exact and first not in in_a_number and last not in in_a_number
    ]
    kept: list[tuple[int, int]] = []
    for first, last in sorted(found, key=lambda span: (span[0] - span[1], span[0])):
        if all(last <= start or end <= first for start, end in kept):
            kept.append((first, last))
    return [(tokens.starts[first], tokens.ends[last - 1]) for first, last in sorted(kept)]
