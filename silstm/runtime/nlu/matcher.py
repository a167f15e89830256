"""What the user spelled out wins over the network: their rules, examples and templates."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from silstm.lexicon import Lexicon
from silstm.model.memorised import LabelledRequest, Memorised
from silstm.model.spec import Spec
from silstm.runtime.nlu.clauses import wordings
from silstm.runtime.nlu.request import Limit, Matched, Options, Request
from silstm.text.marks import marked_symbols
from silstm.text.tokens import Tokens

if TYPE_CHECKING:  # hassil is imported only for a model that has rules
    from silstm.templates import RuleMatch, Rules

_NEAR_INTENTS = (
    3  # of the network's likeliest: a homophone seldom pushes the right one further down
)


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
        kinds = (names for file in files for names in file.kinds.values())
        self.lists = spoken.union(*(file.open_lists for file in files), *kinds)
        self.slots = spoken.union(*(file.fixed_slots for file in files))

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
        if self._memorised and self._memorised.get(marked_symbols(text, tokens)):
            return True
        if self.own_rules:
            if self.own_rules.match(text, tokens, lexicon):
                return True
            near = self.own_rules.match_near(text, tokens, lexicon, None)
            if near and not near.wildcards:  # a homophone looks like a cut to the networks
                return True
        # A template's wildcard would swallow a second request whole.
        match = self._trained.match(text, tokens, lexicon) if self._trained else None
        return match is not None and not match.wildcards

    def _find(self, request: Request, lexicon: Lexicon, options: Options) -> Matched | None:
        """The first of: an own rule, an example, a template, a near match and a follow-up."""
        text, tokens, scores = request.text, request.tokens, request.probabilities
        labels = self._memorised.get(marked_symbols(text, tokens)) if self._memorised else {}
        example = labels.get(request.cell) or labels.get(None)
        if not self.rules:
            return self._allowed_example(example, options) if example else None
        order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
        likeliest = [self._spec.intents[number] for number in order]
        among, defaults = self._allowed_rules(options.limit), options.defaults
        # A part of a turn may start with a connective such as 再, which no rule has to spell out.
        forms = wordings(tokens) if request.is_part else [tokens]

        def exact(rules: "Rules | None") -> "RuleMatch | None":
            for form in forms:
                if rules and (
                    match := rules.match(text, form, lexicon, likeliest, among, defaults)
                ):
                    return match
            return None

        def near(rules: "Rules") -> "RuleMatch | None":
            # The network never learnt the user's own rules, so its refusal ranks none of them.
            count = None if not order[0] and rules is self.own_rules else _NEAR_INTENTS
            tried = (*likeliest[:count], *self.new_intents)
            intents = [name for name in tried if among is None or name in among]
            for form in forms:
                if match := rules.match_near(text, form, lexicon, intents, defaults):
                    return None if _loses(match, request, likeliest[0]) else match
            return None

        match = exact(self.own_rules)
        if example and not match:
            return self._allowed_example(example, options)
        match = match or exact(self._trained) or next(filter(None, map(near, self.rules)), None)
        if request.past and not options.expect:
            match = self._follow_up(request, match, lexicon, options) or match
        return Matched(match) if match else None

    def _follow_up(
        self, request: Request, whole: "RuleMatch | None", lexicon: Lexicon, options: Options
    ) -> "RuleMatch | None":
        from silstm.runtime.dialog.rule_follow_ups import follow_up, sounds_like_follow_up

        text, tokens, last = request.text, request.tokens, request.past[0]
        if whole and not sounds_like_follow_up(whole, text, tokens):
            return None
        among, defaults = self._allowed_rules(options.limit), options.defaults
        found = (follow_up(r, text, tokens, lexicon, last, among, defaults) for r in self.rules)
        return next(filter(None, found), None)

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


def _loses(near: "RuleMatch", request: Request, likeliest: str | None) -> bool:
    """Whether the network is surer of another request than a guess at a homophone is."""
    from silstm.templates.rules import NEAR

    best = max(request.probabilities)
    is_rival = likeliest != near.intent and best > request.probabilities[0]
    return is_rival and near.confidence < min(best, NEAR)
