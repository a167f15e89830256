"""What the user spelled out wins over the network: their rules, examples and templates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from silstm.lexicon import Lexicon
from silstm.model.memorised import LabelledRequest, Memorised
from silstm.model.spec import Spec
from silstm.runtime.nlu.clauses import wordings
from silstm.runtime.nlu.request import Limit, Matched, Options, Request
from silstm.text.tokens import Tokens

if TYPE_CHECKING:  # hassil is imported only for a model that has rules
    from silstm.templates import Rules

_NEAR_INTENTS = 3  # a near match is tried for so many of the network's likeliest intents


class Matcher:
    def __init__(
        self,
        spec: Spec,
        rules: "Rules | None" = None,
        memorised: Memorised | None = None,
        templates: "Rules | None" = None,
    ) -> None:
        """They win in this order. `templates` are those that the model was trained on."""
        self._spec, self._memorised, self._trained = spec, memorised, templates
        self.own_rules = rules
        self.rules = [each for each in (rules, templates) if each]
        files = [each.templates for each in self.rules]
        self.intents = list(dict.fromkeys(intent for file in files for intent in file.intents))
        self.new_intents = [
            intent
            for intent in self.intents
            if intent not in spec.intents and not spec.is_out_of_scope(intent)
        ]
        spoken = {name for file in files for names in file.slots.values() for name in names}
        self.lists = spoken.union(*(file.open_lists for file in files))
        self.slots = spoken.union(*(n for file in files for n in file.fixed_slots.values()))

    def __bool__(self) -> bool:
        return bool(self.rules or self._memorised)

    def match(self, request: Request, lexicon: Lexicon, options: Options) -> None:
        """Set `request.matched`, and the intent that the network's memory takes it for."""
        request.matched = matched = self._find(request, lexicon, options)
        if matched and not request.is_part:
            request.certainty = 1.0  # it speaks of the whole turn, so no cut is in doubt
        if matched and matched.rule:
            request.chosen = (self._spec.numbers.get(matched.rule.intent, 0),)
        elif matched:
            request.chosen = (matched.labels[-1].intent,)

    def covers(self, text: str, tokens: Tokens, lexicon: Lexicon) -> bool:
        """Whether any speaks of the whole turn, which then is not to be cut into requests."""
        if self._memorised and self._memorised.get(tokens.symbols):
            return True
        if self.own_rules and self.own_rules.match(text, tokens, lexicon):
            return True
        # A template's wildcard would swallow a second request whole.
        match = self._trained.match(text, tokens, lexicon) if self._trained else None
        return match is not None and not match.wildcards

    def _find(self, request: Request, lexicon: Lexicon, options: Options) -> Matched | None:
        text, tokens, scores = request.text, request.tokens, request.probabilities
        labels = self._memorised.get(tokens.symbols) if self._memorised else {}
        example = labels.get(request.cell) or labels.get(None)
        if not self.rules:
            return self._allowed_example(example, options) if example else None
        order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        likeliest = [self._spec.intents[number] for number in order]
        among = self._allowed_rules(options.limit)
        # A part of a turn may start with a connective such as 再, which no rule has to spell out.
        forms = wordings(tokens) if request.is_part else [tokens]

        def exact(rules: "Rules | None") -> Matched | None:
            for form in forms:
                if rules and (match := rules.match(text, form, lexicon, likeliest, among)):
                    return Matched(match)
            return None

        if found := exact(self.own_rules):
            return found
        if example:
            return self._allowed_example(example, options)
        if found := exact(self._trained):
            return found
        for rules in self.rules:
            # The network never learnt the user's own rules, so its refusal ranks none of them.
            count = None if not order[0] and rules is self.own_rules else _NEAR_INTENTS
            near = [
                n for n in (*likeliest[:count], *self.new_intents) if among is None or n in among
            ]
            for form in forms:
                if match := rules.match_near(text, form, lexicon, near):
                    return Matched(match)
        return None

    def _allowed_rules(self, limit: Limit | None) -> list[str] | None:
        """The intents whose rules may answer, or None for all."""
        if limit is None or limit.asking:
            return None
        allowed = limit.of_rules | {self._spec.intents[number] for number in limit.intents}
        return [n for n in self.intents if n in allowed or self._spec.is_out_of_scope(n)]

    def _allowed_example(
        self, labels: Sequence[LabelledRequest], options: Options
    ) -> Matched | None:
        if options.expect and not labels[0].intent:
            return None  # a bare name that was labelled as nothing may well be the answer now
        limit, intents = options.limit, {request.intent for request in labels} - {0}
        is_allowed = limit is None or limit.asking or intents <= limit.intents
        return Matched(labels=labels) if is_allowed else None
