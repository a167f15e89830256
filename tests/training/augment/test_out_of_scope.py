from silstm.training.augment.negatives import unrelated_phrases
from silstm.training.data.examples import OUT_OF_SCOPE
from silstm.training.speech import everyday_phrases


def test_generated_speech_is_never_one_of_the_users_commands(training_set, outputs):
    made = outputs("out_of_scope", training_set, count=1000)
    assert {(turn.intents, turn.spans) for turn in made} == {(OUT_OF_SCOPE, ())}
    assert {turn.text for turn in made}.isdisjoint(e.text for e in training_set.examples)


def test_everyday_phrases_of_the_users_own_domain_are_no_negatives(training_set_of, labelled):
    own = everyday_phrases()[::200]
    training_set = training_set_of(labelled({"ask": [f"{phrase}啊" for phrase in own]}))
    negatives = unrelated_phrases(training_set.examples)
    assert len(negatives) > 100
    assert set(own).isdisjoint(negatives)
