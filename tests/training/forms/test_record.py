from dataclasses import replace

from silstm.model.spec import Spec
from silstm.training.forms.record import with_forms
from silstm.types import Example, Span

SPEC = Spec(intents=[None, "a", "b"], slots=["x"], allowed=[[], ["x"], ["x"]])


def example(text, intent="a", *values):
    spans = (Span("x", text.index(v), text.index(v) + len(v), v) for v in values)
    return Example(text, (intent,), tuple(spans))


def forms_of(*examples, base=None):
    return with_forms(SPEC, examples, base).forms


def test_an_intent_keeps_the_forms_of_its_own_examples_only():
    asking = [example(text) for text in ("大灯关了吗", "十分钟后提醒我", "别走高速")]
    forms = forms_of(*asking, example("打开车窗", "b"))
    assert {"state", "postponed", "negated"} <= set(forms["a"]) and forms["b"] == []


def test_an_intent_that_switches_off_takes_requests_to_stop():
    assert forms_of(example("关闭空调"), example("打开空调", "b")) == {"a": ["stop"], "b": []}


def test_a_names_words_are_no_form():
    assert forms_of(example("来段他让我关灯", "a", "他让我关灯")) == {"a": []}


def test_one_odd_turn_in_a_large_corpus_is_no_form():
    many = [example(f"温度调到{number}度") for number in range(100)]
    assert forms_of(*many, example("不要调温度")) == {"a": []}


def test_several_values_in_one_request_stay_together():
    assert forms_of(example("放周杰伦和费玉清的歌", "a", "周杰伦", "费玉清")) == {"a": ["things"]}


def test_a_slot_for_what_is_ruled_out_is_recorded():
    spec = with_forms(SPEC, [example("除了台灯都关掉", "a", "台灯")], None)
    assert spec.excluding_slots == ["x"]


def test_a_bases_intents_keep_their_forms():
    base = replace(SPEC, forms={"a": ["state"]})
    assert forms_of(example("打开车窗"), base=base) == {"a": ["state"]}


def test_a_small_models_intent_takes_talk_unless_it_operates_a_thing():
    examples = [example("讲个笑话"), example("打开车窗", "b")]
    spec = with_forms(replace(SPEC, refuses_unfamiliar=True), examples, None)
    assert spec.forms == {"a": ["talk"], "b": []}
