"""Templates as rules: which of them a whole turn matches, and with what slots."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from silstm.lexicon import Lexicon
from silstm.templates.automaton import Search, build
from silstm.templates.context import Context
from silstm.templates.index import Index
from silstm.templates.lattice import MOST_STEPS, Lattice, LatticeBuilder, OverworkedError
from silstm.templates.match import Parse, RuleMatch, match_of, parse_of
from silstm.templates.ranking import best_parses
from silstm.templates.spelling import spell
from silstm.templates.templates import Template, Templates
from silstm.text.mishearing import probability_of_mishearing
from silstm.text.tokens import Tokens

NEAR = 0.99  # the confidence of a near match with no homophone, since 1 means an exact one

log = logging.getLogger("silstm")


class Rules:
    """Safe to share between threads: all that a turn changes is its own."""

    def __init__(self, templates: Templates) -> None:
        self.templates = templates
        self._index = Index([template.expression for template in templates.templates])
        self._builder = LatticeBuilder(templates)
        self._automaton = cache(build)  # each is built when first needed
        self._by_intent = dict.fromkeys(templates.intents, 0)
        for number, template in enumerate(templates.templates):
            self._by_intent[template.intent] |= 1 << number

    def match(
        self,
        text: str,
        tokens: Tokens,
        lexicon: Lexicon,
        prefer: Sequence[str | None] = (),
        among: Sequence[str] | None = None,
        defaults: Mapping[str, Any] | None = None,
    ) -> RuleMatch | None:
        """The best rule that matches all the tokens, of the intents `among` if those are given.

        `prefer` has intents, the likeliest first, to decide what the templates leave open.
        """
        key = spell(text, tokens)
        candidates = self._index.by_characters(key) & self._of_intents(among)
        if not candidates or not key:
            return None
        found = self._best(Lattice(text, tokens, key), candidates, lexicon, prefer, defaults)
        if found and found.wildcards:
            # A wildcard takes any text, even a misheard name or number of another template.
            near = self.match_near(text, tokens, lexicon, [found.intent], defaults)
            listed = len(found.slots) - found.wildcards
            if (
                near
                and near.wildcards < found.wildcards
                and len(near.slots) - near.wildcards > listed
            ):
                return near
        return found

    def match_near(
        self,
        text: str,
        tokens: Tokens,
        lexicon: Lexicon,
        intents: Sequence[str | None] | None,
        defaults: Mapping[str, Any] | None = None,
    ) -> RuleMatch | None:
        """The best rule of these intents, forgiving fillers and likely mishearings.

        `intents` has the likeliest first. None allows any, and prefers none.
        """
        key = spell(text, tokens)
        characters = list(map(self._builder.homophones, key))
        candidates = self._of_intents(intents) & self._index.by_characters("".join(characters))
        if not candidates or not key:
            return None
        lattice = Lattice(text, tokens, key)
        lattice.characters, lattice.is_near = characters, True
        return self._best(lattice, candidates, lexicon, intents or (), defaults)

    def with_room_for(self, lattice: Lattice, lexicon: Lexicon) -> Iterator[Template]:
        """Fill a lattice, and give the templates that have a place for each of its characters."""
        self._builder.fill(lattice, lexicon, self.templates.sources)
        return self._members(self._index.holding(lattice))

    def _members(self, bits: int) -> Iterator[Template]:
        while bits:
            lowest = bits & -bits
            yield self.templates.templates[lowest.bit_length() - 1]
            bits ^= lowest

    def _of_intents(self, intents: Sequence[str | None] | None) -> int:
        if intents is None:
            return self._index.everything
        return sum({self._by_intent.get(intent or "", 0) for intent in intents})

    def _best(
        self,
        lattice: Lattice,
        candidates: int,
        lexicon: Lexicon,
        prefer: Sequence[str | None],
        defaults: Mapping[str, Any] | None,
    ) -> RuleMatch | None:
        wanted = {r.source for t in self._members(candidates) for r in t.expression.references}
        context = Context(lexicon, self.templates.kinds, defaults or {})
        try:
            self._builder.fill(lattice, lexicon, wanted)
            candidates &= self._index.by_lattice(lattice)
            parses = list(self._parses(lattice, candidates, context))
        except OverworkedError:
            log.warning("No rule was applied to a turn that took over %d steps", MOST_STEPS)
            return None
        if not parses:
            return None
        best = best_parses(parses, prefer)
        if not lattice.is_near:
            return match_of(*best)
        confidence = _confidence(best[0], lattice.key)
        return match_of(*best)._replace(confidence=confidence) if confidence > 0.5 else None

    def _parses(self, lattice: Lattice, candidates: int, context: Context) -> Iterator[Parse]:
        search = Search(lattice)
        for template in self._members(candidates):
            path = search.best_path(self._automaton(template.expression))
            if path and (parse := parse_of(template, path[1], lattice, context)):
                yield parse._replace(guesses=path[0]) if lattice.is_near else parse


def _confidence(parse: Parse, heard: str) -> float:
    """That the template's words were meant. A thesaurus entry is the corrector's to judge."""
    meant, agreeing = list(heard), len(heard) - parse.wild_length
    for reference, start, edge in parse.stretches:
        meant[start : start + len(edge.meant)] = edge.meant
        agreeing -= edge.homophones if reference or edge.meant else edge.end - start
    return NEAR * probability_of_mishearing(heard, "".join(meant), agreeing)
