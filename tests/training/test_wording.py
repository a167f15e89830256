import random

from silstm.runtime.spec import Spec
from silstm.training.augment.word_noise import StrayWords, named_intents
from silstm.training.data.examples import Lesson
from silstm.types import Span


def test_an_intents_name_is_an_example_of_it():
    names = [None, "shop_checkOrder", "shop.refund", "shop"]
    lessons = named_intents(Spec(intents=names, slots=[], allowed=[]))
    assert [(x.text, x.intents) for x in lessons] == [("check order", (1,)), ("refund", (2,))]


def test_a_stray_word_never_touches_a_slot():
    lesson = Lesson("please fly to new york by noon", (1,), (Span("city", 14, 22, "new york"),))
    stray, rng = StrayWords([lesson]), random.Random(0)
    for varied in (stray(lesson, rng) for _ in range(30)):
        assert len(varied.text.split()) == 8
        assert "to new york by" in varied.text
        assert [varied.heard(span) for span in varied.spans] == ["new york"]
