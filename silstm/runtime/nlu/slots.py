"""From token spans to slots: offsets in the caller's text, owners, corrected and typed values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from silstm.correction import Corrector
from silstm.model.graphs import Array
from silstm.model.spec import Spec
from silstm.model.tags import TokenSpan
from silstm.runtime.nlu.spans import (
    find_number,
    has_pronoun,
    is_closed_by_next,
    listed_inside,
    whole_names,
    whole_numbers,
    without_possessives,
)
from silstm.text.markers import without_markers
from silstm.text.normalise import tidy
from silstm.text.tokens import Tokens, split_characters
from silstm.types import Resolved, Slot, SlotType
from silstm.values import resolve

if TYPE_CHECKING:
    from silstm.templates import RuleSlot

_FEW_SLOTS = 4  # up to here, a cache of look-ups costs more than it saves


class _Label(NamedTuple):
    """What one of the model's slot labels, such as "city:from", stands for."""

    name: str
    role: str | None
    kind: SlotType | None
    fuzzy: bool  # whether it may be corrected
    closed: bool


def _label(spec: Spec, inner: str) -> _Label:
    name, role = spec.roles.get(inner, (inner, None))
    kind = spec.slot_types.get(name) or spec.slot_types.get(inner)
    fuzzy = not kind and {name, inner}.isdisjoint(spec.uncorrected)
    return _Label(name, role, kind, fuzzy, not {name, inner}.isdisjoint(spec.closed))


def _spoken(text: str, start: int, end: int) -> str:
    heard = text[start:end]
    return heard if heard.isalnum() else without_markers(text, start, end)


def _typed(slot: Slot, text: str, kind: SlotType | None, now: datetime | None) -> Slot:
    if kind:
        slot.resolved = resolve(_spoken(text, slot.start, slot.end), kind, now=now)
        if kind == "digits" and slot.resolved and not slot.listed:
            slot.value = str(slot.resolved.value)
    return slot


def _listed_parts(slot: Slot, text: str, corrector: Corrector) -> Iterator[Slot]:
    """The entries inside an unlisted slot, each as a slot of its own."""
    for first, last in listed_inside(slot.text, slot.name, corrector.lexicon):
        start, end = slot.start + first, slot.start + last
        found = corrector.look_up(slot.name, tidy(_spoken(text, start, end)), fuzzy=False)
        if found.listed or found.tied:
            yield replace(
                slot,
                text=text[start:end],
                value=found.value,
                start=start,
                end=end,
                listed=found.listed,
                ids=found.ids,
                candidates=found.candidates,
            )


class SlotFiller:
    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._labels = [_label(spec, inner) for inner in spec.slots]
        self._kinds = [label.kind for label in self._labels]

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
        garbled: bool = False,
    ) -> tuple[Slot, ...]:
        """The spans' slots, in order. A span may give none, or several if its slot is closed."""
        symbols, starts, ends = tokens.symbols, tokens.starts, tokens.ends
        plain = symbols == text
        if find_number(symbols, max(spans[0][1] - 1, 0)):
            spans = whole_numbers(spans, text, tokens, self._kinds)
        if any(other[1] - one[2] <= 1 for one, other in pairwise(spans)):
            spans = whole_names(spans, symbols, self._spec.slots, corrector.lexicon)
        # A stuck recogniser repeats one name all through a turn, and a fuzzy search is dear.
        look_up = cache(corrector.look_up) if len(spans) > _FEW_SLOTS else corrector.look_up
        # The rest of a name that touches the end of a partial transcript may be on its way.
        is_open = partial and not split_characters(text[ends[-1] :]).symbols
        slots = []
        for number, first, last in spans:
            name, role, kind, fuzzy, closed = self._labels[number]
            start, end = starts[first], ends[last - 1]
            if not plain and is_closed_by_next(text, start, end):
                end += 1
            heard = text[start:end]
            fuzzy = fuzzy and not (is_open and last == len(symbols))
            spoken = heard if plain else tidy(_spoken(text, start, end))
            found = look_up(name, spoken, fuzzy=fuzzy, garbled=garbled)
            owner = intents[0]
            if len(intents) > 1 and relevance is not None:
                owner = self._owner(self._spec.slots[number], first, last, intents, relevance)
            value, listed, ids, candidates, _, tied = found
            intent = self._spec.intents[owner]
            slot = Slot(name, heard, value, start, end, intent, listed, ids, candidates)
            slot.role = role
            if closed and not (listed or tied):
                slots += [_typed(s, text, kind, now) for s in _listed_parts(slot, text, corrector)]
            else:
                slots.append(_typed(slot, text, kind, now) if kind else slot)
        if len(slots) > 1 and has_pronoun(symbols):
            slots = without_possessives(slots, text)
        return tuple(slots)

    def with_value(self, slot: Slot, value: str, corrector: Corrector) -> Slot:
        """The slot with the value that the user gave it, and that entry's ids."""
        found = corrector.look_up(slot.name, value, fuzzy=False)
        return replace(slot, value=value, listed=found.listed, ids=found.ids, candidates=())

    def of_rule(
        self,
        found: "RuleSlot",
        text: str,
        intent: str | None,
        corrector: Corrector,
        now: datetime | None,
    ) -> Slot:
        """A rule's slot, which the model may not have. A fixed one has no text."""
        from silstm.templates.lists import value_text

        start, end, label = found.start, found.end, _label(self._spec, found.name)
        end += is_closed_by_next(text, start, end)
        heard, given = _spoken(text, start, end), found.value
        said = tidy(heard) if given is None else value_text(given)
        fuzzy = found.is_guess if found.thesaurus else label.fuzzy and found.is_wild
        value, listed, ids, candidates, *_ = corrector.look_up(
            found.thesaurus or label.name, said, fuzzy=fuzzy
        )
        if given is not None:
            value = said
        elif not listed:  # free text, such as a message, stays in its speaker's script
            value = tidy(heard, keep_script=True)
        slot = Slot(label.name, text[start:end], value, start, end, intent, listed, ids, candidates)
        slot.role = label.role
        if (
            isinstance(given, int | float)
            and not isinstance(given, bool)
            and label.kind in (None, "number")
        ):
            spoken = resolve(heard, "number")
            slot.resolved = Resolved(given, spoken.unit if spoken else None)
        elif label.kind and given is not None:
            slot.resolved = resolve(said, label.kind, now=now)
        else:
            _typed(slot, text, label.kind, now)
        return slot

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
