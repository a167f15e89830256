"""Building a `Turn` from what the network, a rule or a labelled example says."""

from copy import deepcopy
from typing import TYPE_CHECKING

from silstm.correction import Corrector
from silstm.model.memorised import LabelledRequest
from silstm.model.memory import last_intent
from silstm.model.predictor import Tags
from silstm.model.spec import Spec
from silstm.runtime.nlu.confidence import CONSERVATIVE, Calibration, Ranking, judge_slots
from silstm.runtime.nlu.request import Options, Request
from silstm.runtime.nlu.segmenter import assign_to_intents, joined
from silstm.runtime.nlu.slots import SlotFiller
from silstm.text.tokens import Tokens
from silstm.types import MAX_TURN_CHARACTERS, Intent, Ranked, Slot, Source, Turn

if TYPE_CHECKING:
    from silstm.templates import RuleMatch

_INCOMPLETE = 0.4  # at most: under any threshold at which an application would act


class TurnBuilder:
    def __init__(self, spec: Spec) -> None:
        self._spec, self._names = spec, spec.intents
        self._fill = SlotFiller(spec)
        self._calibration = Calibration(*spec.confidence) if spec.confidence else CONSERVATIVE

    def parsed(self, request: Request, corrector: Corrector, options: Options) -> Turn:
        """The parse of a request, by whatever decided it."""
        text, tokens, matched = request.text, request.tokens, request.matched
        if matched is None:
            return self._predicted(request, corrector, options)
        if matched.rule:
            return self._ruled(text, tokens, matched.rule, corrector, options)
        return joined([self._labelled(text, tokens, r, corrector, options) for r in matched.labels])

    def bare_value(self, request: Request, corrector: Corrector, options: Options) -> Turn:
        """The whole of a request as the value of the slot that was asked for."""
        assert options.expect
        length = len(request.tokens.symbols)
        request.tags = Tags([(self._spec.slot_number(options.expect), 0, length)], [1.0] * length)
        request.certainty = 1.0
        request.chosen, request.matched = (last_intent(request.cell),), None
        return self._predicted(request, corrector, options)

    def refused(self, request: Request, options: Options) -> Turn:
        """A request that was understood, but that must not be acted on."""
        name, confidence = self._names[0], request.parse.confidence
        intents, ranking = (
            (self._request(name, confidence, request.tokens, ()),),
            [Ranked(name, confidence)],
        )
        request.chosen = (0,)
        return Turn(request.text, intents, (), options.partial, ranking=ranking)

    def judge(self, request: Request) -> None:
        """Set `parse_confidence`, once everything about the request is decided."""
        parse, confidence = request.parse, request.certainty
        if request.matched is None:
            intent = request.chosen[0]
            confidence = self._calibration.confidence(confidence, request.probabilities, intent)
        # The whole is no likelier to be right than any piece.
        confidence = min(confidence, parse.parse_confidence)
        for each in parse.intents:
            confidence = min(confidence, each.confidence)
        for slot in parse.slots:
            if slot.candidates or request.matched:
                confidence = min(confidence, slot.confidence)
        for slot in parse.slots:  # its tags' probabilities are not calibrated, and the whole is
            slot.confidence = max(slot.confidence, confidence)
        if request.past and (request.leans_on_last or any(each.carried for each in parse.intents)):
            confidence *= request.past[0].confidence
        request.trust = confidence
        if any(each.in_scope and not each.is_complete for each in parse.intents):
            confidence = min(confidence, _INCOMPLETE)
        parse.parse_confidence = confidence

    def _predicted(self, request: Request, corrector: Corrector, options: Options) -> Turn:
        text, tokens, tags, chosen = request.text, request.tokens, request.tags, request.chosen
        probabilities = request.probabilities
        slots: tuple[Slot, ...] = ()
        if tags:
            if tags.spans:
                garbled = request.encoding.get("garbled")
                slots = self._fill(
                    text,
                    tokens,
                    tags.spans,
                    chosen,
                    tags.relevance,
                    corrector,
                    options.partial,
                    options.now,
                    garbled is not None and bool(garbled > 0),
                )
            request.certainty *= judge_slots(slots, tokens, tags.certainty)
        intents: tuple[Intent, ...] = ()
        for number in chosen:
            intents += (self._request(self._names[number], probabilities[number], tokens, slots),)
            request.certainty *= probabilities[number]
        ranking = Ranking(self._names, probabilities, chosen[0])
        turn = Turn(text, intents, slots, options.partial, ranking=ranking)
        if len(chosen) > 1 and tags and tags.relevance is not None:
            assign_to_intents(turn, tokens, tags.relevance)
        return turn

    def _labelled(
        self,
        text: str,
        tokens: Tokens,
        request: LabelledRequest,
        corrector: Corrector,
        options: Options,
    ) -> Turn:
        """One request of an example that the model has memorised."""
        slots: list[Slot] = []
        for number, first, last, value in request.slots:
            span = [(number, first, last)]
            filled = self._fill(
                text, tokens, span, (request.intent,), None, corrector, False, options.now
            )
            slots += [self._fill.with_value(s, value, corrector) if value else s for s in filled]
        name, own = self._names[request.intent], tokens.part(request.first, request.last)
        intent = self._request(name, 1.0, own, tuple(slots), "example")
        intent.arguments = dict(request.arguments or {})
        return Turn(text, (intent,), intent.slots, options.partial, ranking=[Ranked(name, 1.0)])

    def _ruled(
        self, text: str, tokens: Tokens, match: "RuleMatch", corrector: Corrector, options: Options
    ) -> Turn:
        name: str | None = match.intent
        found = [*match.slots, *match.fixed_slots(tokens.starts[0])]
        if self._spec.is_out_of_scope(match.intent):
            name = self._names[0]
            found = [slot for slot in found if slot.name in self._spec.allowed[0]]
        slots = tuple(self._fill.of_rule(s, text, name, corrector, options.now) for s in found)
        judge_slots(slots, tokens, [])
        for said, slot in zip(found, slots, strict=True):
            if said.is_guess:  # a rule asks for an entry, so a name that stays unlisted is a doubt
                is_unlisted = said.thesaurus and not slot.listed
                slot.confidence = min(slot.confidence, 0.5 if is_unlisted else match.confidence)
        intent = self._request(name, match.confidence, tokens, slots, "rule")
        if intent.in_scope:
            intent.arguments = deepcopy(match.arguments)
            intent.carried, intent.replaces = match.carried, match.replaces
            intent.defaulted, intent.missing = match.defaulted, match.missing
            intent.rule = match.template.block.summary
        ranking = [Ranked(name, match.confidence)]
        return Turn(text, (intent,), slots, options.partial, ranking=ranking, source="rule")

    def nothing(self, text: str, options: Options) -> Turn:
        """A turn that asks for nothing, or is past the limit."""
        if len(text) <= MAX_TURN_CHARACTERS:
            name = self._names[0]
            intents = (Intent(name, 1.0, 0, len(text), in_scope=False),)
            return Turn(text, intents, (), options.partial, ranking=[Ranked(name, 1.0)])
        error = (
            f"the turn has {len(text):,} characters and the limit is {MAX_TURN_CHARACTERS}; "
            "split it into shorter turns"
        )
        return Turn(
            text,
            (Intent(None, 0.0, in_scope=False),),
            (),
            options.partial,
            error,
            parse_confidence=0.0,
        )

    def _request(
        self,
        name: str | None,
        confidence: float,
        tokens: Tokens,
        slots: tuple[Slot, ...],
        source: Source = "model",
    ) -> Intent:
        end = tokens.ends[-1]
        for slot in slots:
            if slot.end > end:  # it took in a closing bracket
                end = slot.end
        return Intent(
            name, confidence, tokens.starts[0], end, slots, name != self._names[0], source
        )
