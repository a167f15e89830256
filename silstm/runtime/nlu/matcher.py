"""Where the user was explicit, that wins: their rules, their labelled examples, their templates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from silstm.lexicon import Lexicon
from silstm.model.memorised import LabelledRequest, Memorised
from silstm.model.spec import Spec
from silstm.runtime.nlu.clauses import along_rules, wordings
from silstm.text.tokens import Tokens

if TYPE_CHECKING:  # hassil is imported only for a model that has rules
    from silstm.templates import RuleMatch, Rules

_NEAR_INTENTS = 3  # a near match is tried for so many of the network's likeliest intents


class Matched(NamedTuple):
    """A rule's match, or an example's labels."""

    match: "RuleMatch | None" = None
    requests: Sequence[LabelledRequest] = ()


class Matcher:
    def __init__(
        self,
        spec: Spec,
        rules: "Rules | None" = None,
        memorised: Memorised | None = None,
        templates: "Rules | None" = None,
    ) -> None:
        """They win in this order. `templates` are those that the model was trained on."""
        self._spec, self._own, self._memorised, self._trained = spec, rules, memorised, templates
        self.rules = [each for each in (rules, templates) if each]
        named = {intent: None for each in self.rules for intent in each.templates.intents}
        self.intents = list(named)
        self.new_intents = [
            intent
            for intent in named
            if intent not in spec.intents and not spec.is_out_of_scope(intent)
        ]
        self.lists = {
            name
            for each in self.rules
            for names in (each.templates.open_lists, *each.templates.slots.values())
            for name in names
        }
        self.slots = {
            name
            for each in self.rules
            for names in (*each.templates.slots.values(), *each.templates.fixed_slots.values())
            for name in names
        }

    def __bool__(self) -> bool:
        return bool(self.rules or self._memorised)

    def may_answer(self, tokens: Tokens) -> bool:
        return bool(self.rules or (self._memorised and self._memorised.get(tokens.symbols)))

    def recut(
        self,
        texts: Sequence[str],
        tokens: Sequence[Tokens],
        cuts: dict[int, list[Tokens]],
        lexicon: Lexicon,
    ) -> dict[int, list[Tokens]]:
        """The parts of the turns, by row, that hold several requests, given the network's."""
        if self._own:
            cuts = {
                row: along_rules(text, turn, cuts.get(row, [turn]), self._own, lexicon)
                for row, (text, turn) in enumerate(zip(texts, tokens, strict=True))
            }
        return {
            row: parts
            for row, parts in cuts.items()
            if len(parts) > 1 and not self._cover(texts[row], tokens[row], lexicon)
        }

    def find(
        self,
        text: str,
        tokens: Tokens,
        cell: int,
        probabilities: list[float],
        lexicon: Lexicon,
        among: Sequence[str] | None = None,
        is_part: bool = False,
    ) -> Matched | None:
        """Only the rules of the intents `among` are tried, if those are given.

        A part of a turn may start with a connective such as 再, which no rule has to spell out.
        """
        likeliest: list[str | None] = []
        if self.rules:
            order = sorted(range(len(probabilities)), key=probabilities.__getitem__, reverse=True)
            likeliest = [self._spec.intents[number] for number in order]
        forms = wordings(tokens) if is_part else [tokens]

        def exact(rules: "Rules | None") -> Matched | None:
            for form in forms:
                if rules and (match := rules.match(text, form, lexicon, likeliest, among)):
                    return Matched(match)
            return None

        if found := exact(self._own):
            return found
        labels = self._memorised.get(tokens.symbols) if self._memorised else {}
        if requests := labels.get(cell) or labels.get(None):
            return Matched(requests=requests)
        if found := exact(self._trained):
            return found
        is_refused = likeliest[:1] == self._spec.intents[:1]
        for rules in self.rules:
            # The network never learnt the user's own rules, so its refusal ranks none of them.
            count = None if is_refused and rules is self._own else _NEAR_INTENTS
            near = [
                n for n in (*likeliest[:count], *self.new_intents) if among is None or n in among
            ]
            for form in forms:
                if match := rules.match_near(text, form, lexicon, near):
                    return Matched(match)
        return None

    def _cover(self, text: str, tokens: Tokens, lexicon: Lexicon) -> bool:
        """Whether any speaks of the whole turn, which then is not to be cut into requests."""
        if self._memorised and self._memorised.get(tokens.symbols):
            return True
        if self._own and self._own.match(text, tokens, lexicon):
            return True
        # A template's wildcard would swallow a second request whole.
        match = self._trained.match(text, tokens, lexicon) if self._trained else None
        return match is not None and not match.wildcards
