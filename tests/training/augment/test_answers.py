from silstm.model.memory import last_intent


def test_a_bare_value_answers_the_question_and_a_command_leaves_it(training_set, outputs):
    made = outputs("answers", training_set)
    assert all(turn.expect for turn in made)
    answers = [turn for turn in made if turn.bare]
    assert answers and any(turn.text == "别放了" for turn in made)
    for turn in answers:
        assert [span.name for span in turn.spans] == [turn.expect]
        assert turn.intents == (last_intent(turn.memory),)
