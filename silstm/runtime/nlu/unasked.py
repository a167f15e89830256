"""Whether a request only speaks of an action: asks about it, forbids, reports or postpones it."""

import re
from collections.abc import Iterator, Mapping
from itertools import dropwhile, pairwise
from typing import TYPE_CHECKING

from silstm.model.features.word_features import word_features
from silstm.model.forms import INACTION, Form, form_reader, without_spans
from silstm.model.spec import Spec
from silstm.runtime.nlu.request import Phrasing, Request
from silstm.text.function_words import AUXILIARIES, OPERATING_VERBS, any_of

if TYPE_CHECKING:
    from silstm.templates import RuleMatch

Weights = Mapping[Form, float]  # how much each form that a request may not have counts against it

_NO_ORDERS = frozenset({Form.REPORTED, Form.STATE, Form.INQUIRY, Form.TALK})  # easily confused
_NEGLIGIBLE = 0.05  # not worth a second reading
_IN_SENTENCE, _AN_ORDER = 0.1, 0.8  # from here on, a rule's sentence has a form; is a plain order
# A form counts for less once a model has taken the turn for a request in spite of real turns that
# it learnt to refuse, or where a rule for any text fits a turn that only sounds like talk. It
# counts for more where a wildcard should hold a thing's name, as real ones leave little doubt.
_FOR_SMALL_MODEL, _FOR_LARGE_MODEL = dict.fromkeys(Form, 1.0), dict.fromkeys(Form, 0.25)
_FOR_ANY_TEXT = {form: 1.0 if form in INACTION else 0.25 for form in Form}
_FOR_NAMES = dict.fromkeys(Form, 2.0)
_TALKATIVE = 0.03  # how often a request sounds like talk, against how often overheard speech does
_OPERATING = re.compile(any_of(OPERATING_VERBS))
_GRAMMATICAL = frozenset("cdpruy")  # jieba's tags of words that name nothing


def chance_unasked(request: Request, spec: Spec, is_reply: bool) -> float:
    """The probability that a parsed request has a form that its intent or its rule lacks."""
    phrasing, parse = request.phrasing, request.parse
    rule = request.matched.rule if request.matched else None
    if phrasing is None or not parse.intents[0].in_scope:
        return 0.0
    if phrasing.is_aside and not (parse.slots or rule):
        return 1.0  # the reason for another request: 太热了 in 太热了把窗户打开
    if _is_spelled_out(request, rule) or _is_one_value(request):
        return 0.0
    if rule:
        return _against_rule(request, phrasing, rule)
    return _against_model(request, phrasing, spec, is_reply)


def _is_spelled_out(request: Request, rule: "RuleMatch | None") -> bool:
    """Whether the user's own rule or example has every word of the turn."""
    return bool(request.matched) and not (request.is_part or (rule and rule.wildcards))


def _is_one_value(request: Request) -> bool:
    """A bare name, or a rule that takes anything."""
    start, end = _stretch(request)
    return any(slot.start <= start and end <= slot.end for slot in request.parse.slots)


def _against_rule(request: Request, phrasing: Phrasing, rule: "RuleMatch") -> float:
    """A wildcard knows nothing, so a rule has only the forms of its own sentence."""
    wildcards = [(slot.start, slot.end) for slot in rule.slots if slot.is_wild]
    sentence = without_spans(request.tokens, wildcards)
    takes_names = bool(wildcards and _OPERATING.search(sentence.symbols))
    if takes_names and any(_is_clause(request.text[start:end]) for start, end in wildcards):
        return 1.0
    if _is_plain(phrasing):
        return 0.0
    own = form_reader().forms_of(request.text, sentence, *_stretch(request))
    lacking = {form for form in Form if own[form] < _IN_SENTENCE} - {Form.ORDER}
    if own[Form.ORDER] <= _AN_ORDER:
        lacking -= _NO_ORDERS
    return _chance(request, phrasing, lacking, _FOR_NAMES if takes_names else _FOR_ANY_TEXT)


def _against_model(request: Request, phrasing: Phrasing, spec: Spec, is_reply: bool) -> float:
    """An intent has the forms of its examples. An inquiry at most adds to the model's doubt."""
    if spec.forms is None or _is_plain(phrasing):
        return 0.0
    parse = request.parse
    kept = {name for intent in parse.intents for name in spec.forms.get(intent.name or "", ())}
    if is_reply and spec.refuses_unfamiliar:  # 我觉得二十四度差不多 answers a question
        kept.add("talk")
    lacking = {form for form in (*INACTION, Form.TALK) if form.name.lower() not in kept}
    talk = phrasing.forms[Form.TALK] if Form.TALK in lacking else 0.0
    if spec.refuses_unfamiliar:  # it saw no real talk about its own things, and no real questions
        chance = _chance(request, phrasing, lacking, _FOR_SMALL_MODEL)
        talk += phrasing.forms[Form.INQUIRY] if lacking >= {Form.STATE, Form.TALK} else 0.0
    else:
        chance = _chance(request, phrasing, lacking - {Form.TALK}, _FOR_LARGE_MODEL)
    return chance if request.matched else max(chance, _chance_overheard(talk, 1 - parse.confidence))


def _chance(request: Request, phrasing: Phrasing, lacking: set[Form], weights: Weights) -> float:
    if request.is_part:  # 打给妈妈不对打给爸爸 asks for one call, and no cancelling
        lacking = lacking | {Form.WITHDRAWN}
    weights = {form: weights[form] for form in lacking}
    chance = _share(phrasing.forms, weights)
    if chance and (names := [(s.start, s.end) for s in request.parse.slots if s.listed]):
        # The words of a name, such as the song 别说话, say nothing of the request.
        frame = without_spans(phrasing.tokens, names)
        forms = form_reader().forms_of(phrasing.text, frame, *_stretch(request))
        chance = min(chance, _share(forms, weights))
    return chance


def _share(forms: list[float], weights: Weights) -> float:
    against = sum(forms[form] * weight for form, weight in weights.items())
    chance = against / (against + sum(forms[form] for form in Form if form not in weights))
    return chance if chance > _NEGLIGIBLE else 0.0


def _chance_overheard(talk: float, doubt: float) -> float:
    """The model's own doubt, which counts for more the more the turn sounds like talk."""
    against = doubt / (1 - talk + _TALKATIVE * talk)
    return against / (against + 1 - doubt + 1e-9) if talk > _NEGLIGIBLE else 0.0


def _is_clause(text: str) -> bool:
    """Whether something is said of a thing, as in 打开[手机全是广告]."""
    text = text.rpartition("的")[2]  # a name may have any words before its 的
    words = dropwhile(lambda word: word[1] in _GRAMMATICAL, _tagged(text))
    next(words, None)  # the thing
    predicate = dropwhile(lambda word: word[1] != "d" and word[0] not in AUXILIARIES, words)
    next(predicate, None)  # 都 in 把[灯都]关了 has nothing after it
    return any(tag not in _GRAMMATICAL for _, tag in predicate)


def _tagged(text: str) -> Iterator[tuple[str, str]]:
    """Each word, and its part of speech."""
    features = word_features()
    words = (text[start:end] for start, end in pairwise(sorted(features.edges(text))))
    return ((word, features.part_of_speech(word)) for word in words)


def _is_plain(phrasing: Phrasing) -> bool:
    return phrasing.forms[Form.ORDER] > 1 - _NEGLIGIBLE


def _stretch(request: Request) -> tuple[int, int]:
    return request.tokens.starts[0], request.tokens.ends[-1]
