import random

from silstm.model.features.vocabulary import checksum
from silstm.training.augment.multi_intent import Compose


def test_an_intent_may_repeat_and_a_part_may_be_out_of_scope(training_set, outputs):
    mixes = {turn.intents for turn in outputs("compose", training_set)}
    assert any(len(mix) == 2 and len(set(mix)) == 1 for mix in mixes)
    assert any(len(mix) > 1 and 0 in mix for mix in mixes)


def test_a_model_that_cuts_no_turn_gets_no_intent_twice(training_set_of, labelled, outputs):
    turns = {"go": ["去<place>西湖</place>", "去<place>外滩</place>"], "stop": ["停下"]}
    training_set = training_set_of(labelled(turns), "network.boundaries=false", config="dgm")
    assert {turn.intents for turn in outputs("compose", training_set)} == {(1, 2), (2, 1)}


def test_recomposing_follows_the_mixes_of_the_data(training_set_of, labelled):
    turns = {"fly": ["fly home"], "stop": ["stop it"], "weather": ["is it warm"]}
    training_set = training_set_of(labelled(turns), config="dgm")
    training_set.mixes = [(3, 1)] * 1000
    compose, rng = Compose(training_set, 1), random.Random(0)
    chosen = {tuple(part.text for part in compose.choose(rng)) for _ in range(20)}
    assert chosen == {("is it warm", "fly home")}


def test_the_mixes_that_were_taken_apart_are_composed_again(training_set_of, labelled):
    turns = {"fly": [f"fly to gate {n}" for n in range(100)], "stop": ["stop it"]}
    training_set = training_set_of(labelled(turns), config="dgm")
    few = Compose(training_set, 0.2).count()
    training_set.mixes = [(1, 2)] * 80
    assert (few, Compose(training_set, 0.2).count()) == (20, 80)


def test_a_spaced_model_that_composes_knows_its_connectives(training_set_of, labelled):
    training_set = training_set_of(
        labelled({"fly": ["fly home"], "stop": ["stop it"]}), config="dgm"
    )
    assert {checksum(word) for word in (",", "and", "then")} <= set(training_set.spec.vocabulary)
