"""Moving what a request rules out from its slots to `Intent.excluded`."""

from datetime import datetime

from silstm.correction import Corrector
from silstm.model.predictor import Predictor
from silstm.runtime.nlu.parts import Stretch
from silstm.runtime.nlu.request import Phrasing, Request
from silstm.runtime.nlu.slots import SlotFiller
from silstm.types import Intent, Slot

EXCLUDE = "exclude"  # the argument for what is ruled out, and the name of a span that is no slot


class Excluder:
    def __init__(self, predictor: Predictor) -> None:
        self._tag, self._spec = predictor.tag, predictor.featurise.spec
        self._fill = SlotFiller(self._spec)

    def __call__(self, request: Request, corrector: Corrector, now: datetime | None) -> None:
        phrasing, parse = request.phrasing, request.parse
        assert phrasing
        for intent in parse.intents:
            for first, last in phrasing.excluded if intent.in_scope else ():
                start, end = phrasing.tokens.starts[first], phrasing.tokens.ends[last - 1]
                there = [slot for slot in intent.slots if slot.start < end and start < slot.end]
                if any(slot.name in self._spec.excluding_slots for slot in there):
                    continue  # the user's labels have a place for it
                intent.slots = tuple(slot for slot in intent.slots if slot not in there)
                parse.slots = tuple(slot for slot in parse.slots if slot not in there)
                slots = self._slots(phrasing, (first, last), intent, corrector, now)
                heard = phrasing.text[start:end]
                intent.excluded += slots or (Slot(EXCLUDE, heard, heard, start, end, intent.name),)

    def _slots(
        self,
        phrasing: Phrasing,
        stretch: Stretch,
        intent: Intent,
        corrector: Corrector,
        now: datetime | None,
    ) -> tuple[Slot, ...]:
        """The stretch as the intent's slot that lists it, or else that the tagger finds there."""
        spec, (first, last) = self._spec, stretch
        if not (number := spec.numbers.get(intent.name)):
            return ()
        listed = corrector.lexicon.matches(phrasing.tokens.symbols[first:last])
        slots = sorted(
            spec.slot_number(slot)
            for slot, exact, start, end in listed
            if exact and end - start == last - first and slot in spec.allowed[number]
        )
        (tags,) = self._tag([phrasing.encoding], [(number,)])
        tagged = [
            n for n, start, end in (tags.spans if tags else ()) if start < last and first < end
        ]
        if not (slots := [n for n in tagged if n in slots] or slots or tagged):
            return ()
        span = [(slots[0], first, last)]
        return self._fill(
            phrasing.text, phrasing.tokens, span, (number,), None, corrector, False, now
        )
