import pytest

from silstm.model.spec import Spec
from silstm.training.augment.word_noise import named_intents


def test_an_intents_name_is_an_example_of_it():
    names = [None, "shop_checkOrder", "shop.refund", "shop"]
    turns = named_intents(Spec(intents=names, slots=[], allowed=[]))
    assert [(x.text, x.intents) for x in turns] == [("check order", (1,)), ("refund", (2,))]


def test_a_stray_word_never_touches_a_slot(training_set_of, labelled, outputs):
    training_set = training_set_of(
        labelled({"fly": ["please fly to <city>new york</city> by noon"]})
    )
    for varied in outputs("stray_words", training_set, count=30):
        assert len(varied.text.split()) == 8
        assert "to new york by" in varied.text
        assert [varied.heard(span) for span in varied.spans] == ["new york"]


@pytest.mark.parametrize("name", ["synonyms", "shorten", "courtesy", "unknown_words"])
def test_the_words_around_a_slot_change_and_the_slot_does_not(training_set, outputs, turn_of, name):
    turn = turn_of(training_set, "帮我把天窗打开吧")
    made = outputs(name, training_set, [turn])
    assert len({varied.text for varied in made}) > 3
    assert {(v.intents, *map(v.heard, v.spans)) for v in made} == {(turn.intents, "天窗")}


def test_words_that_the_user_tells_apart_are_no_synonyms(
    training_set_of, labelled, outputs, turn_of
):
    training_set = training_set_of(labelled({"open": ["打开车门"], "start": ["启动发动机"]}))
    texts = {
        turn.text for turn in outputs("synonyms", training_set, [turn_of(training_set, "打开车门")])
    }
    assert "开启车门" in texts
    assert "启动车门" not in texts
