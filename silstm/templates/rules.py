"""Templates as rules: which of them a whole turn matches, and with what slots."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from silstm.lexicon import Lexicon
from silstm.lexicon.forms import key_of
from silstm.templates.automaton import Filled, Search, State, build
from silstm.templates.index import Index, members
from silstm.templates.lattice import MOST_STEPS, Lattice, LatticeBuilder, OverworkedError
from silstm.templates.lists import OpenList, Range, Source, Wildcard, plain_number
from silstm.templates.ranking import Parse, best_parses
from silstm.templates.sounds import values_by_sound
from silstm.templates.spelling import spell
from silstm.templates.templates import Template, Templates
from silstm.text.tokens import Tokens

log = logging.getLogger("silstm")


class RuleSlot(NamedTuple):
    """A slot with its span in the caller's text. A fixed slot's span is empty, at 0.

    `value` is a list's `out`, a range's number, a fixed value, or the value of the one thesaurus
    entry that was named. `number` is set for a range, and `thesaurus` for an open list.
    """

    name: str
    start: int
    end: int
    value: str | None = None
    number: int | float | None = None
    thesaurus: str | None = None


class RuleMatch(NamedTuple):
    """`slots` has the spoken ones in order, then the fixed ones.

    `wildcards` counts the slots that took any text, and so may hold a homophone or a filler.
    """

    intent: str
    template: Template
    slots: tuple[RuleSlot, ...]
    wildcards: int = 0


class Rules:
    """Safe to share between threads: all that a turn changes is its own."""

    def __init__(self, templates: Templates) -> None:
        self.templates = templates
        expressions = [template.expression for template in templates.templates]
        self._index = Index(expressions)
        self._builder = LatticeBuilder(templates)
        self._sources = [dict.fromkeys(r.source for r in each.references) for each in expressions]
        self._automata: dict[int, State] = {}  # built when first needed; a race builds one twice
        self._by_intent = dict.fromkeys(templates.intents, 0)
        self._with_lists: set[str] = set()  # the intents that have any list but a wildcard
        for number, template in enumerate(templates.templates):
            self._by_intent[template.intent] |= 1 << number
            if not all(isinstance(source, Wildcard) for source in self._sources[number]):
                self._with_lists.add(template.intent)

    def match(
        self,
        text: str,
        tokens: Tokens,
        lexicon: Lexicon,
        prefer: Sequence[str | None] = (),
        among: Sequence[str] | None = None,
    ) -> RuleMatch | None:
        """The best rule that matches all the tokens.

        `prefer` has intents, the likeliest first, to decide what the templates leave open.
        If `among` is given, only its intents' rules are tried.
        """
        key = spell(text, tokens)
        candidates = self._index.by_characters(key)
        if among is not None:
            candidates &= self._of_intents(among)
        if not candidates or not key:
            return None
        found = self._best(Lattice(text, tokens, key), candidates, lexicon, prefer)
        if found and found.wildcards and found.intent in self._with_lists:
            # A wildcard takes any text, even a misheard name or number of another template.
            near = self.match_near(text, tokens, lexicon, [found.intent])
            if near and near.wildcards < found.wildcards and _listed(near) > _listed(found):
                return near
        return found

    def match_near(
        self, text: str, tokens: Tokens, lexicon: Lexicon, intents: Sequence[str | None] | None
    ) -> RuleMatch | None:
        """The best rule of these intents, forgiving homophones and fillers.

        `intents` has the likeliest first. None allows any, and prefers none.
        """
        key, candidates = spell(text, tokens), self._index.everything
        if intents is not None:
            candidates = self._of_intents(intents)
        if not candidates or not key:
            return None
        characters = list(map(self._builder.homophones.of, key))
        candidates &= self._index.by_characters("".join(characters))
        if not candidates:
            return None
        lattice = Lattice(text, tokens, key)
        lattice.characters, lattice.is_near = characters, True
        return self._best(lattice, candidates, lexicon, intents or ())

    def _of_intents(self, intents: Sequence[str | None]) -> int:
        return sum({self._by_intent.get(intent or "", 0) for intent in intents})

    def _best(
        self, lattice: Lattice, candidates: int, lexicon: Lexicon, prefer: Sequence[str | None]
    ) -> RuleMatch | None:
        wanted: dict[Source, None] = {}
        for number in members(candidates):
            wanted |= self._sources[number]
        try:
            self._builder.fill(lattice, lexicon, wanted)
            parses = self._parses(lattice, candidates & self._index.by_lattice(lattice))
        except OverworkedError:
            log.warning("No rule was applied to a turn that took over %d steps", MOST_STEPS)
            return None
        if not parses:
            return None
        best, *equals = best_parses(parses, lattice, prefer)
        slots = []
        for filled in best.path.stretches:
            if filled.reference and filled.reference.slot:
                slot = _slot(
                    filled.reference.slot, filled.reference.source, filled, lattice, lexicon
                )
                if slot is None:
                    return None
                slots.append(slot)
        spoken = {slot.name for slot in slots}
        for name, values in best.template.block.slots.items():
            is_agreed = all(other.template.block.slots.get(name) == values for other in equals)
            if is_agreed and name not in spoken:
                slots += [RuleSlot(name, 0, 0, value) for value in values]
        return RuleMatch(best.template.intent, best.template, tuple(slots), best.wildcards)

    def _parses(self, lattice: Lattice, candidates: int) -> list[Parse]:
        search, parses = Search(lattice), []
        for number in members(candidates):
            template = self.templates.templates[number]
            if number not in self._automata:
                self._automata[number] = build(template.expression)
            if path := search.best_path(self._automata[number]):
                parses.append(Parse(template, path, lattice))
        return parses


def _listed(match: RuleMatch) -> int:
    return sum(slot.start < slot.end for slot in match.slots) - match.wildcards


def _slot(
    name: str, source: Source, filled: Filled, lattice: Lattice, lexicon: Lexicon
) -> RuleSlot | None:
    """None for a name that only seemed to be listed, as 十号灯 beside 四号灯."""
    start, end = lattice.text_span(filled.start, filled.edge.end)
    meaning = filled.edge.meaning
    if isinstance(source, OpenList):
        thesaurus, heard = lexicon.thesauri[source.name], lattice.text[start:end]
        values = {entry.value for entry in thesaurus.named(key_of(heard))}
        if filled.edge.homophones and not (values := values or values_by_sound(thesaurus, heard)):
            return None
        value = values.pop() if len(values) == 1 else None
        return RuleSlot(name, start, end, value, thesaurus=source.name)
    if meaning is None or isinstance(meaning, str):
        return RuleSlot(name, start, end, meaning)
    assert isinstance(source, Range)
    number = plain_number(meaning * source.multiplier)
    return RuleSlot(name, start, end, str(number), number)
