"""Whether a request only speaks of an action: asks about it, forbids, reports or postpones it."""

from collections.abc import Set

from silstm.model.forms import INACTION, Form, form_reader, without_spans
from silstm.model.spec import Spec
from silstm.runtime.nlu.request import Request

_NO_ORDERS = frozenset({Form.REPORTED, Form.STATE, Form.INQUIRY, Form.TALK})  # easily confused
_NEGLIGIBLE = 0.05  # not worth a second reading
_IN_SENTENCE, _AN_ORDER = 0.1, 0.8  # from here on, a rule's sentence has a form; is a plain order
# The odds that a turn is a request, once a model has taken it for one in spite of real turns that
# it learnt to refuse, or a rule's words fit a turn whose only fault is to sound like talk.
_VOUCHED = 4.0
_TALKATIVE = 0.03  # how often a request sounds like talk, against how often overheard speech does


def chance_unasked(request: Request, spec: Spec) -> float:
    """The probability that a parsed request has a form that its intent or its rule lacks.

    Inquiries are left to the model, which knows whether its intents have such wordings, and talk
    only adds to its own doubt.
    A wildcard knows nothing, so a rule has only the forms of its own sentence.
    """
    phrasing, parse, matched = request.phrasing, request.parse, request.matched
    if phrasing is None or not parse.intents[0].in_scope:
        return 0.0
    rule = matched.rule if matched else None
    if phrasing.is_aside and not (parse.slots or rule):
        return 1.0  # the reason for another request: 太热了 in 太热了把窗户打开
    if phrasing.forms[Form.ORDER] > 1 - _NEGLIGIBLE:
        return 0.0
    if matched and not (request.is_part or (rule and rule.wildcards)):
        return 0.0  # the user spelled out the whole turn
    start, end = request.tokens.starts[0], request.tokens.ends[-1]
    if any(slot.start <= start and end <= slot.end for slot in parse.slots):
        return 0.0  # a bare name, or a rule that takes anything
    overheard = 0.0
    if rule:
        wildcards = [(slot.start, slot.end) for slot in rule.slots if slot.is_wild]
        sentence = without_spans(request.tokens, wildcards)
        lacking = _lacked_by_rule(form_reader().forms_of(request.text, sentence, start, end))
    elif spec.forms is None:
        return 0.0
    else:
        kept = {name for intent in parse.intents for name in spec.forms.get(intent.name or "", ())}
        lacking = {form for form in INACTION if form.name.lower() not in kept}
        if not (matched or spec.refuses_unfamiliar or "talk" in kept):
            overheard = _chance_overheard(phrasing.forms[Form.TALK], 1 - parse.confidence)
    if request.is_part:  # 打给妈妈不对打给爸爸 asks for one call, and no cancelling
        lacking.add(Form.WITHDRAWN)
    is_vouched = not rule and not spec.refuses_unfamiliar
    chance = _chance(phrasing.forms, lacking, is_vouched)
    if chance and (names := [(slot.start, slot.end) for slot in parse.slots if slot.listed]):
        # The words of a name, such as the song 别说话, say nothing of the request.
        frame = without_spans(phrasing.tokens, names)
        forms = form_reader().forms_of(phrasing.text, frame, start, end)
        chance = min(chance, _chance(forms, lacking, is_vouched))
    return max(chance, overheard)


def _chance_overheard(talk: float, doubt: float) -> float:
    """The model's own doubt, which counts for more the more the turn sounds like talk."""
    against = doubt / (1 - talk + _TALKATIVE * talk)
    return against / (against + 1 - doubt + 1e-9) if talk > _NEGLIGIBLE else 0.0


def _lacked_by_rule(sentence: list[float]) -> set[Form]:
    lacking = {form for form in Form if sentence[form] < _IN_SENTENCE} - {Form.ORDER}
    return lacking if sentence[Form.ORDER] > _AN_ORDER else lacking - _NO_ORDERS


def _chance(forms: list[float], lacking: Set[Form], is_vouched: bool) -> float:
    against = sum(
        forms[form] / (_VOUCHED if is_vouched or form not in INACTION else 1) for form in lacking
    )
    chance = against / (against + sum(forms[form] for form in Form if form not in lacking))
    return chance if chance > _NEGLIGIBLE else 0.0
