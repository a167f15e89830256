"""What a template that fits a turn says of it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from silstm.templates.context import Context, Fit
from silstm.templates.lattice import Filled, Lattice
from silstm.templates.lists import OpenList, Wildcard
from silstm.templates.spelling import spell
from silstm.templates.templates import Template
from silstm.text import function_words as words

PRONOUNS = (*words.THING_PRONOUNS, *words.PERSON_PRONOUNS, *words.PLACE_PRONOUNS)
# 它, 再 and 把它们都 are no device, whatever a wildcard would take.
_names_nothing = re.compile(
    f"(?:{words.any_of(PRONOUNS, words.PARTICLES, words.NEGATORS)}|[把将给再也都那的])+"
).fullmatch


class RuleSlot(NamedTuple):
    """A span of the caller's text. `value` is a list's `out` or a range's number."""

    name: str  # empty for a `{@list}`
    start: int
    end: int
    value: Any = None
    thesaurus: str | None = None  # of an open list
    is_guess: bool = False  # whether it only sounds like an entry
    context: Mapping[str, Any] = {}

    @property
    def is_wild(self) -> bool:
        return self.value is None and not self.thesaurus


class RuleMatch(NamedTuple):
    """`slots` are the spoken ones, in order. `wildcards` counts those that took any text.

    `arguments` has the `fixed` ones, the context's, the `carried`, and any that is not text.
    `confidence` is 1 only where the turn has the template's own words.
    """

    intent: str
    template: Template
    slots: tuple[RuleSlot, ...]
    wildcards: int
    fixed: dict[str, Any]
    arguments: dict[str, Any]
    defaulted: tuple[str, ...]
    missing: tuple[str, ...]
    confidence: float = 1.0
    carried: tuple[str, ...] = ()
    replaces: bool = False

    def fixed_slots(self, start: int) -> list[RuleSlot]:
        """Each with an empty span. A list gives a slot for each item, and a mapping none."""
        return [
            RuleSlot(name, start, start, each)
            for name, value in self.fixed.items()
            for each in (value if isinstance(value, list) else [value])
            if not isinstance(each, dict)
        ]


class Parse(NamedTuple):
    """One template's reading of a turn."""

    template: Template
    stretches: Sequence[Filled]
    slots: list[RuleSlot]
    fit: Fit
    literal_length: int
    wildcards: int
    wild_length: int
    guesses: int = 0


def parse_of(
    template: Template,
    stretches: Sequence[Filled],
    lattice: Lattice,
    context: Context,
    carried: Sequence[tuple[str, RuleSlot]] = (),
) -> Parse | None:
    """None if the block does not apply. `carried` slots come with their text."""
    keywords = template.block.keywords
    if keywords and not any(spell(keyword) in lattice.key for keyword in keywords):
        return None
    slots, texts, wild, literal = [], list(carried), [], len(lattice.key)
    for reference, start, edge in stretches:
        if reference or not edge.meant:
            literal -= edge.end - start
        if reference is None:
            continue
        source, span = reference.source, lattice.text_span(start, edge.end)
        if isinstance(source, Wildcard):
            if _names_nothing(lattice.key, start, edge.end):
                return None
            wild.append(edge.end - start)
        thesaurus = source.name if isinstance(source, OpenList) else None
        is_guess = edge.homophones > 0
        slot = RuleSlot(reference.slot or "", *span, edge.value, thesaurus, is_guess, edge.context)
        slots.append(slot)
        texts.append((lattice.text[slot.start : slot.end], slot))
    said = {key: value for _, slot in texts for key, value in slot.context.items()}
    fit = context.fit(template.block, said, (text for text, slot in texts if slot.thesaurus))
    return fit and Parse(template, stretches, slots, fit, literal, len(wild), sum(wild))


def match_of(best: Parse, *equals: Parse) -> RuleMatch:
    """Of parses that tie, only the fixed slots on which they agree are given."""
    template, slots = best.template, tuple(slot for slot in best.slots if slot.name)
    given = {slot.name for slot in slots}
    fixed = {
        name: value
        for name, value in template.block.slots.items()
        if name not in given and all(p.template.block.slots.get(name) == value for p in equals)
    }
    given.update(fixed)
    arguments = {name: v for name, v in best.fit.arguments.items() if name not in given} | fixed
    # A slot's value is text, so a said value of another type is given here too.
    typed = [slot for slot in slots if not isinstance(slot.value, str | None)]
    arguments |= {s.name: s.value for s in typed if sum(o.name == s.name for o in slots) == 1}
    defaulted, missing = (tuple(n for n in names if n not in given) for names in best.fit[1:3])
    return RuleMatch(
        template.intent, template, slots, best.wildcards, fixed, arguments, defaulted, missing
    )
