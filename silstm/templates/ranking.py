"""Choosing between the templates that match a turn."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any

from silstm.templates.automaton import Path
from silstm.templates.lattice import Lattice
from silstm.templates.lists import OpenList, Wildcard
from silstm.templates.templates import Template


class Parse:
    """One template's reading of a turn."""

    def __init__(self, template: Template, path: Path, lattice: Lattice) -> None:
        self.template, self.path = template, path
        self.wildcards = self.wild_length = 0
        self.literal_length = len(lattice.key)
        self.listed: list[tuple[int, int]] = []  # the stretches of any list but a wildcard
        self.names: list[tuple[str | None, int, int]] = []  # those of thesauri, with their slots
        for reference, start, (end, _, _) in path.stretches:
            self.literal_length -= end - start
            if reference and isinstance(reference.source, Wildcard):
                self.wildcards += 1
                self.wild_length += end - start
            elif reference:
                self.listed.append((start, end))
                if isinstance(reference.source, OpenList):
                    self.names.append((reference.slot, start, end))

    def cuts(self, names: set[tuple[int, int]]) -> bool:
        """Whether it takes a part of one of these names for a value, as 卧室 of 卧室灯."""
        return any(
            first <= start and end <= last and end - start < last - first
            for start, end in self.listed
            for first, last in names
        )

    def context_fit(self, lattice: Lattice) -> int:
        """1 if a name is also in the thesaurus of a required kind of device; -1 if excluded."""
        block = self.template.block
        if not self.names or not (block.requires or block.excludes):
            return 0
        spans = [lattice.token_span(start, end) for _, start, end in self.names]
        kinds = {name for name, _, start, end in lattice.listed if (start, end) in spans}
        required, excluded = (
            any(not kinds.isdisjoint(values) for values in context.values())
            for context in (block.requires, block.excludes)
        )
        return required - excluded


def _least(parses: list[Parse], key: Callable[[Parse], Any]) -> list[Parse]:
    if len(parses) == 1:
        return parses
    keys = list(map(key, parses))
    least = min(keys)
    return [parse for parse, its in zip(parses, keys, strict=True) if its == least]


def best_parses(parses: list[Parse], lattice: Lattice, prefer: Sequence[str | None]) -> list[Parse]:
    """The parses that nothing tells apart, all of one intent, in the files' order."""
    parses = _least(parses, lambda p: (p.wildcards, p.path.guesses if lattice.is_near else 0))
    if len(parses) == 1:
        return parses
    names = {(start, end) for parse in parses for _, start, end in parse.names}
    parses = _least(parses, lambda parse: parse.cuts(names))

    def explicitness(parse: Parse) -> tuple[int, int, int]:
        return -parse.literal_length, parse.wild_length, -parse.context_fit(lattice)

    # Failing a preference, 打开 is likelier to turn on one of six kinds of device than to unlock.
    kinds: dict[str, set[str]] = {}
    for parse in _least(parses, explicitness):
        kinds.setdefault(parse.template.intent, set()).update(
            *parse.template.block.requires.values()
        )
    widest = max(kinds, key=lambda name: len(kinds[name]) or inf)
    intent = next((name for name in prefer if name in kinds), widest)
    parses = [parse for parse in parses if parse.template.intent == intent]

    # Within an intent, the user's own 台灯 says more than the word 台灯 in a template does,
    # unless that template fixes the same slot.
    fixed = {slot for parse in parses for slot in parse.template.block.slots}

    def named_length(parse: Parse) -> int:
        return sum(end - start for slot, start, end in parse.names if slot not in fixed)

    return _least(parses, lambda p: (p.wild_length, -named_length(p), explicitness(p)))
