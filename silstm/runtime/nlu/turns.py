"""Building a `Turn` from what the network, a rule or a labelled example says."""

from datetime import datetime
from typing import TYPE_CHECKING, NamedTuple

from silstm.correction import Corrector
from silstm.model.memorised import LabelledRequest
from silstm.model.predictor import Tags
from silstm.model.spec import Spec
from silstm.runtime.nlu.confidence import CONSERVATIVE, Calibration, Ranking, judge_slots
from silstm.runtime.nlu.intents import Chosen, Limit
from silstm.runtime.nlu.segmenter import assign_to_intents, part
from silstm.runtime.nlu.slots import SlotFiller
from silstm.text.tokens import Tokens
from silstm.types import MAX_TURN_CHARACTERS, Intent, Ranked, Slot, Turn

if TYPE_CHECKING:
    from silstm.templates import RuleMatch


class Hints(NamedTuple):
    limit: Limit | None = None
    expect: str | None = None
    partial: bool = False
    now: datetime | None = None


NO_HINTS = Hints()


class TurnBuilder:
    def __init__(self, spec: Spec) -> None:
        self._spec, self._names = spec, spec.intents
        self._fill = SlotFiller(spec)
        self._calibration = Calibration(*spec.confidence) if spec.confidence else CONSERVATIVE

    def predicted(
        self,
        text: str,
        tokens: Tokens,
        chosen: Chosen,
        probabilities: list[float],
        tags: Tags | None,
        corrector: Corrector,
        hints: Hints,
        certainty: float = 1.0,
    ) -> Turn:
        """`certainty` is the probability that the turn was cut into requests rightly."""
        slots: tuple[Slot, ...] = ()
        if tags:
            if tags.spans:
                slots = self._fill(
                    text,
                    tokens,
                    tags.spans,
                    chosen,
                    tags.relevance,
                    corrector,
                    hints.partial,
                    hints.now,
                )
            certainty *= judge_slots(slots, tokens, tags.certainty)
        intents: tuple[Intent, ...] = ()
        least = 1.0  # the whole is no likelier to be right than any piece
        for number in chosen:
            probability = probabilities[number]
            intents += (self._request(self._names[number], probability, tokens, slots),)
            certainty *= probability
            if probability < least:
                least = probability
        for slot in slots:
            if slot.confidence < least:
                least = slot.confidence
        confidence = self._calibration.confidence(certainty, probabilities, chosen[0])
        if least < confidence:
            confidence = least
        ranking = Ranking(self._names, probabilities, chosen[0])
        turn = Turn(text, intents, slots, hints.partial, None, confidence, ranking)
        if len(chosen) > 1 and tags and tags.relevance is not None:
            assign_to_intents(turn, tokens, tags.relevance)
        return turn

    def labelled(
        self,
        text: str,
        tokens: Tokens,
        request: LabelledRequest,
        corrector: Corrector,
        hints: Hints,
    ) -> Turn:
        """One request of an example that the model has memorised."""
        slots: list[Slot] = []
        for number, first, last, value in request.slots:
            span = [(number, first, last)]
            filled = self._fill(
                text, tokens, span, (request.intent,), None, corrector, False, hints.now
            )
            slots += [self._fill.with_value(s, value, corrector) if value else s for s in filled]
        name, own = self._names[request.intent], part(tokens, request.first, request.last)
        intent = self._request(name, 1.0, own, tuple(slots))
        return Turn(text, (intent,), intent.slots, hints.partial, ranking=[Ranked(name, 1.0)])

    def ruled(
        self, text: str, tokens: Tokens, match: "RuleMatch", corrector: Corrector, hints: Hints
    ) -> Turn:
        name: str | None = match.intent
        found = match.slots
        if self._spec.is_out_of_scope(match.intent):
            name = self._names[0]
            found = tuple(slot for slot in found if slot.name in self._spec.allowed[0])
        slots = tuple(self._fill.of_rule(s, text, name, corrector, hints.now) for s in found)
        for slot in slots:
            if not slot.text:  # a fixed slot lies at the start of its own request
                slot.start = slot.end = tokens.starts[0]
        intents, ranking = (self._request(name, 1.0, tokens, slots),), [Ranked(name, 1.0)]
        return Turn(text, intents, slots, hints.partial, ranking=ranking, source="rule")

    def passed_over(self, text: str, hints: Hints) -> Turn:
        """A turn with no tokens, or past the limit."""
        if len(text) <= MAX_TURN_CHARACTERS:
            name = self._names[0]
            intents = (Intent(name, 1.0, 0, len(text), in_scope=False),)
            return Turn(text, intents, (), hints.partial, ranking=[Ranked(name, 1.0)])
        error = (
            f"the turn has {len(text):,} characters and the limit is {MAX_TURN_CHARACTERS}; "
            "split it into shorter turns"
        )
        return Turn(
            text,
            (Intent(None, 0.0, in_scope=False),),
            (),
            hints.partial,
            error,
            parse_confidence=0.0,
        )

    def _request(
        self, name: str | None, confidence: float, tokens: Tokens, slots: tuple[Slot, ...]
    ) -> Intent:
        end = tokens.ends[-1]
        for slot in slots:
            if slot.end > end:  # it took in a closing bracket
                end = slot.end
        return Intent(name, confidence, tokens.starts[0], end, slots, name != self._names[0])
