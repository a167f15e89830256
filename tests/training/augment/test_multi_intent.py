import random

from silstm.training.augment.multi_intent import Compose


def test_an_intent_may_repeat_and_a_part_may_be_out_of_scope(material, outputs):
    mixes = {turn.intents for turn in outputs("compose", material)}
    assert any(len(mix) == 2 and len(set(mix)) == 1 for mix in mixes)
    assert any(len(mix) > 1 and 0 in mix for mix in mixes)


def test_a_model_that_cuts_no_turn_gets_no_intent_twice(material_of, labelled, outputs):
    turns = {"go": ["去<place>西湖</place>", "去<place>外滩</place>"], "stop": ["停下"]}
    material = material_of(labelled(turns), "network.boundaries=false", config="dgm")
    assert {turn.intents for turn in outputs("compose", material)} == {(1, 2), (2, 1)}


def test_recomposing_follows_the_mixes_of_the_data(material_of, labelled):
    turns = {"fly": ["fly home"], "stop": ["stop it"], "weather": ["is it warm"]}
    material = material_of(labelled(turns), config="dgm")
    material.mixes = [(3, 1)] * 1000
    compose, rng = Compose(material, 1), random.Random(0)
    chosen = {tuple(part.text for part in compose.choose(rng)) for _ in range(20)}
    assert chosen == {("is it warm", "fly home")}
