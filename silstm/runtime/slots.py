"""From token spans to slots: offsets in the caller's text, owners, corrected and typed values."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import cache

import numpy as np

from silstm.correction import Corrector
from silstm.runtime.spec import Spec
from silstm.runtime.stages import Array
from silstm.runtime.tags import TokenSpan
from silstm.text.normalise import tidy
from silstm.text.tokens import Tokens
from silstm.types import Slot
from silstm.values import resolve

_FEW_SLOTS = 4
_CLOSERS = {")": "(", "）": "（", "]": "[", "】": "【", "》": "《", "”": "“"}
_WRITTEN_NUMBER = re.compile("-?[0-9][0-9.:]+|-[0-9]")
_ANY_NUMBER = re.compile("(?:百分之|零下|负|-)?[0-9.:零〇幺一二两三四五六七八九十百千万]+")


class SlotFiller:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._typed = set(map(spec.slot_number, spec.slot_types))
        # For each slot: its name, its type, and whether it may be corrected fuzzily.
        self._slots = [
            (name, spec.slot_types.get(name), name not in (*spec.slot_types, *spec.uncorrected))
            for name in spec.slots
        ]

    def __call__(
        self,
        text: str,
        tokens: Tokens,
        spans: list[TokenSpan],
        intents: Sequence[int],
        relevance: Array | None,
        corrector: Corrector,
        partial: bool,
        now: datetime | None,
    ) -> tuple[Slot, ...]:
        symbols, starts, ends = tokens.symbols, tokens.starts, tokens.ends
        plain = symbols == text
        if _ANY_NUMBER.search(symbols, max(spans[0][1] - 1, 0)):
            spans = _whole_numbers(spans, tokens, self._typed)
        # A stuck recogniser repeats one name all through a turn, and a fuzzy search is dear.
        look_up = cache(corrector.look_up) if len(spans) > _FEW_SLOTS else corrector.look_up
        slots = []
        for number, first, last in spans:
            name, kind, fuzzy = self._slots[number]
            start, end = starts[first], ends[last - 1]
            if not plain and _CLOSERS.get(text[end : end + 1], text) in text[start:end]:
                end += 1
            heard = text[start:end]
            # The rest of a name that touches the end of a partial transcript may be on its way.
            fuzzy = fuzzy and not (partial and last == len(symbols))
            found = look_up(name, heard if plain else tidy(heard), fuzzy=fuzzy)
            owner = intents[0]
            if len(intents) > 1 and relevance is not None:
                owner = self._owner(name, first, last, intents, relevance)
            intent = self._spec.intents[owner]
            slot = Slot(
                name,
                heard,
                found.value,
                start,
                end,
                intent,
                found.listed,
                found.ids,
                found.candidates,
            )
            if kind:
                slot.resolved = resolve(heard, kind, now=now)
                if kind == "digits" and slot.resolved and not found.listed:
                    slot.value = str(slot.resolved.value)
            slots.append(slot)
        return tuple(slots)

    def _owner(
        self, slot: str, first: int, last: int, intents: Sequence[int], relevance: Array
    ) -> int:
        """Of the intents that allow the slot, the one whose relevant tokens lie nearest to it."""
        places = np.arange(relevance.shape[1])
        # A request names its action before its slots more often than after them.
        distance = np.maximum(first - places, 0) + 3 * np.maximum(places + 1 - last, 0)
        nearness = relevance[: len(intents)] @ np.exp(-distance / 4)
        allowed = [slot in self._spec.allowed[intent] for intent in intents]
        return max(zip(allowed, nearness.tolist(), intents, strict=True))[2]


def _whole_numbers(spans: list[TokenSpan], tokens: Tokens, typed: set[int]) -> list[TokenSpan]:
    """Widen spans that cut through a number, since part of a number is another number.

    Chinese numerals are also parts of names, so they count only in the `typed` slots.
    """
    symbols, starts, ends = tokens.symbols, tokens.starts, tokens.ends
    whole: list[TokenSpan] = []
    for slot, first, last in spans:
        for number in (_ANY_NUMBER if slot in typed else _WRITTEN_NUMBER).finditer(symbols):
            start, end = number.span()
            if start < first < end and ends[first - 1] == starts[first]:
                first = start
            if start < last < end and ends[last - 1] == starts[last]:
                last = end
        while whole and first < whole[-1][2]:
            slot, earlier, _ = whole.pop()
            first = min(first, earlier)
        whole.append((slot, first, last))
    return whole
