from silstm.training.augment.negatives import unrelated_phrases
from silstm.training.data.examples import OUT_OF_SCOPE
from silstm.training.speech import everyday_phrases


def test_generated_speech_is_never_one_of_the_users_commands(material, outputs):
    made = outputs("out_of_scope", material, count=1000)
    assert {(turn.intents, turn.spans) for turn in made} == {(OUT_OF_SCOPE, ())}
    assert {turn.text for turn in made}.isdisjoint(e.text for e in material.examples)


def test_everyday_phrases_of_the_users_own_domain_are_no_negatives(material_of, labelled):
    own = everyday_phrases()[::200]
    material = material_of(labelled({"ask": [f"{phrase}啊" for phrase in own]}))
    negatives = unrelated_phrases(material.examples)
    assert len(negatives) > 100
    assert set(own).isdisjoint(negatives)
