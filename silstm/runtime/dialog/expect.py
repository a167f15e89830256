"""The turn after the application asked for a slot: a command, the bare value, or no answer."""

from enum import Enum, auto

from silstm.correction import Corrector
from silstm.model import memory
from silstm.model.spec import Spec
from silstm.runtime.dialog.answers import is_non_answer, is_stop
from silstm.runtime.nlu.request import Limit, Request
from silstm.text.normalise import match_key
from silstm.values import resolve

# How far each kind of evidence is trusted. The network's own reading lies in the middle.
_KNOWN_VALUE, _NON_ANSWER, _ONLY_NAMES, _AS_PARSED = 0.95, 0.9, 0.8, 0.3
_LONGEST_NAME = 8  # tokens; a longer turn that the network refuses is talk


class Reading(Enum):
    AS_PARSED = auto()  # a command, or an answer in a sentence
    VALUE = auto()  # the whole turn is the slot's value
    NO_ANSWER = auto()  # 随便, 不知道


def asking_cell(spec: Spec, cell: int, slot: str, limit: Limit | None) -> int:
    """The memory under an open question: the dialog is about an intent that takes the slot."""
    owners = [n for n, slots in enumerate(spec.allowed) if n and slot in slots]
    owners = [n for n in owners if limit and n in limit.intents] or owners
    last = memory.last_intent(cell)
    return memory.cell_of(last if last in owners or not owners else owners[0])


def read_reply(request: Request, slot: str, spec: Spec, corrector: Corrector) -> Reading:
    """The reading with the best evidence. A rule's match, or a part of a turn, stays as parsed."""
    if request.parse.source == "rule" or request.is_part:
        return Reading.AS_PARSED
    can_be_value = memory.last_intent(request.cell) and not is_stop(request.text)
    scores = {
        Reading.AS_PARSED: _AS_PARSED,
        Reading.VALUE: _value_score(request, slot, spec, corrector) if can_be_value else 0,
        Reading.NO_ANSWER: _NON_ANSWER if _is_no_answer(request, slot, corrector) else 0,
    }
    return max(scores, key=scores.__getitem__)


def _is_no_answer(request: Request, slot: str, corrector: Corrector) -> bool:
    """现在 is a filler in most turns, but a value of a time slot."""
    return is_non_answer(request.text) and not all(
        found.resolved or corrector.look_up(slot, found.text, fuzzy=False).listed
        for found in request.parse.slots
    )


def _value_score(request: Request, slot: str, spec: Spec, corrector: Corrector) -> float:
    text, parse, kind = request.text, request.parse, spec.slot_types.get(slot)
    is_refused, is_idle = not parse.intents[0].in_scope, is_non_answer(text)
    if is_idle:
        return _KNOWN_VALUE if corrector.look_up(slot, text, fuzzy=False).listed else 0
    if kind:
        return _KNOWN_VALUE if is_refused and resolve(text, kind) else 0
    if is_refused:
        # A model of few examples refuses a short answer just for being new to it, but unsurely.
        is_short = len(request.tokens.symbols) <= _LONGEST_NAME
        return 1 - parse.confidence if is_short and spec.refuses_unfamiliar else 0
    # Nothing but names, which the tagger read in pieces or for another intent.
    names = {found.name for found in parse.slots}
    is_foreign = slot not in spec.allowed[spec.numbers.get(parse.intent, 0)]
    is_bare = match_key("".join(found.text for found in parse.slots)) == match_key(text)
    is_misread = (is_foreign or names == {slot}) and spec.slot_types.keys().isdisjoint(names)
    return _ONLY_NAMES if is_bare and is_misread else 0
