"""From token spans to slots: offsets in the caller's text, owners, corrected and typed values."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np

from silstm.lexicon import Corrector
from silstm.runtime.spec import Spec
from silstm.runtime.stages import Array
from silstm.runtime.tags import TokenSpan
from silstm.text.normalise import tidy
from silstm.text.tokens import Tokens
from silstm.types import Slot
from silstm.values import resolve

_CLOSERS = {")": "(", "）": "（", "]": "[", "】": "【", "》": "《", "”": "“"}
_IN_NUMBER = frozenset("0123456789.:")


class SlotFiller:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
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
        symbols, starts, ends = tokens
        plain = symbols == text
        if not symbols.isalpha():
            spans = _whole_numbers(spans, tokens)
        slots = []
        for number, first, last in spans:
            name, kind, fuzzy = self._slots[number]
            start, end = starts[first], ends[last - 1]
            if not plain and _CLOSERS.get(text[end : end + 1], text) in text[start:end]:
                end += 1
            heard = text[start:end]
            # The rest of a name that touches the end of a partial transcript may be on its way.
            fuzzy = fuzzy and not (partial and last == len(symbols))
            found = corrector.look_up(name, heard if plain else tidy(heard), fuzzy=fuzzy)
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


def _whole_numbers(spans: list[TokenSpan], tokens: Tokens) -> list[TokenSpan]:
    """Widen spans that cut through a written number: part of a number is another number."""
    symbols, starts, ends = tokens

    def cuts(place: int) -> bool:
        return (
            0 < place < len(symbols)
            and symbols[place] in _IN_NUMBER
            and (symbols[place - 1] in _IN_NUMBER or symbols[place - 1] == "-")
            and ends[place - 1] == starts[place]
        )

    whole: list[TokenSpan] = []
    for slot, first, last in spans:
        while cuts(first):
            first -= 1
        while cuts(last):
            last += 1
        if whole and first < whole[-1][2]:
            slot, first, _ = whole.pop()
        whole.append((slot, first, last))
    return whole
