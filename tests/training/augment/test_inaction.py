import pytest

from silstm.model.memory import EMPTY
from silstm.training.data.examples import OUT_OF_SCOPE


@pytest.mark.parametrize("name", ["negated", "reported"])
def test_such_a_command_does_nothing_and_fills_no_slot(training_set, outputs, name):
    made = outputs(name, training_set)
    assert {(turn.intents, turn.spans) for turn in made} == {(OUT_OF_SCOPE, ())}
    assert any("天窗" in turn.text for turn in made)


def test_a_negation_that_the_user_labelled_as_a_command_is_left_alone(
    training_set_of, labelled, outputs
):
    turns = {
        "play": ["放歌", "放<song>稻香</song>"],
        "pause": ["别放啦"],
        "open": ["开窗", "别开窗"],
    }
    made = outputs("negated", training_set_of(labelled(turns)), count=1000)
    texts = {turn.text for turn in made}
    assert texts.isdisjoint({"别放歌", "不要放歌", "别开窗"})
    assert not any("别放" in text and "稻香" not in text for text in texts)
    # With nothing playing, it can only forbid.
    assert {turn.memory for turn in made if turn.text == "别放稻香"} == {EMPTY}


def test_a_verb_that_the_data_only_tells_to_stop_is_still_negated(
    training_set_of, labelled, outputs
):
    turns = {"on": ["开空调"], "off": ["不用开空调了"], "open": ["开窗"]}
    texts = {turn.text for turn in outputs("negated", training_set_of(labelled(turns)), count=1000)}
    assert {"不要开窗", "别开空调"} <= texts
    assert texts.isdisjoint({"不用开空调了", "别开空调了"})
