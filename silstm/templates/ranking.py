"""Choosing between the templates that match a turn."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any, TypeVar

from silstm.templates.match import Parse

T = TypeVar("T")


def least(items: list[T], key: Callable[[T], Any]) -> list[T]:
    """All the items that tie for the smallest key."""
    if len(items) < 2:
        return items
    keys = list(map(key, items))
    smallest = min(keys)
    return [item for item, its in zip(items, keys, strict=True) if its == smallest]


def kinds_by_intent(parses: Sequence[Parse]) -> dict[str, float]:
    """How many kinds of device each intent's parses allow."""
    kinds: dict[str, set[str]] = {}
    for parse in parses:
        required = parse.template.block.requires.values()
        kinds.setdefault(parse.template.intent, set()).update(
            str(value) for requirement in required for value in requirement.values
        )
    return {intent: len(own) or inf for intent, own in kinds.items()}


def best_parses(parses: list[Parse], prefer: Sequence[str | None]) -> list[Parse]:
    """The parses that nothing tells apart, all of one intent, in the files' order."""
    parses = least(parses, lambda parse: (parse.wildcards, parse.guesses))
    if len(parses) == 1:
        return parses
    names = {(s.start, s.end) for parse in parses for s in parse.slots if s.thesaurus}

    def cuts_a_name(parse: Parse) -> bool:
        """As 卧室 cuts 卧室灯."""
        return any(
            first <= slot.start and slot.end <= last and (slot.start, slot.end) != (first, last)
            for slot in parse.slots
            if not slot.is_wild
            for first, last in names
        )

    def explicitness(parse: Parse) -> tuple[int, int, bool]:
        return -parse.literal_length, parse.wild_length, not parse.fit.is_confirmed

    # Failing a preference, 打开 is likelier to turn on one of six kinds of device than to unlock.
    parses = least(parses, cuts_a_name)
    kinds = kinds_by_intent(least(parses, explicitness))
    intent = next((name for name in prefer if name in kinds), max(kinds, key=kinds.__getitem__))
    parses = [parse for parse in parses if parse.template.intent == intent]

    # Within an intent, the user's own 台灯 says more than the word 台灯 in a template does,
    # unless that template fixes the same slot.
    fixed = {slot for parse in parses for slot in parse.template.block.slots}

    def named_length(parse: Parse) -> int:
        return sum(s.end - s.start for s in parse.slots if s.thesaurus and s.name not in fixed)

    return least(parses, lambda p: (p.wild_length, -named_length(p), explicitness(p)))
