from silstm.training.augment.opposites import Opposites


def test_a_turn_with_its_action_turned_round_has_the_opposite_intent(training_set, outputs):
    names = {
        (training_set.spec.intents[t.intents[0]], t.text)
        for t in outputs("opposites", training_set)
    }
    assert {name for name, _ in names} == {"on", "off"}
    assert {name for name, text in names if "开启" in text} == {"on"}
    assert {name for name, text in names if "关" in text} == {"off"}


def test_intents_about_different_things_are_no_opposites(training_set_of, labelled):
    turns = {"window": ["打开车窗", "开启天窗"], "mute": ["关闭声音", "关掉音乐"]}
    assert not Opposites(training_set_of(labelled(turns)), 1).applies
