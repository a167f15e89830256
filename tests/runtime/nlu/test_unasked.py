"""The odds against a parsed request, from forms that are given and not read."""

from silstm.model.forms import Form
from silstm.model.spec import Spec
from silstm.runtime.nlu.request import Phrasing, Request
from silstm.runtime.nlu.unasked import chance_unasked
from silstm.text.tokens import split_characters
from silstm.types import Intent, Turn


def is_refused(text, forms, *, kept=(), confidence=1.0, is_small=True, is_reply=False):
    tokens = split_characters(text)
    chances = [forms.get(form, 0.0) for form in Form]
    chances[Form.ORDER] = 1 - sum(chances)
    phrasing = Phrasing(text, tokens, {}, range(len(text)), chances, (), False)
    request = Request(text, tokens, {}, phrasing=phrasing)
    request.parse = Turn(text, (Intent("a", confidence, 0, len(text)),), ())
    spec = Spec(
        intents=[None, "a"],
        slots=[],
        allowed=[[], []],
        forms={"a": list(kept)},
        refuses_unfamiliar=is_small,
    )
    return chance_unasked(request, spec, is_reply) > 0.5


def test_only_a_model_of_few_examples_refuses_talk_of_which_it_is_sure():
    talk = "玻璃上有只虫子", {Form.TALK: 0.9}
    assert is_refused(*talk)
    assert not is_refused(*talk, is_small=False)
    assert not is_refused(*talk, kept=["talk"])
    assert not is_refused(*talk, is_reply=True)


def test_a_question_only_adds_to_a_small_models_doubt():
    question = "你声音怎么哑了", {Form.INQUIRY: 0.9}
    assert is_refused(*question, confidence=0.7)
    assert not is_refused(*question)
    assert not is_refused(*question, confidence=0.7, kept=["state"])
