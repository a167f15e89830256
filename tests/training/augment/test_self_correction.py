from silstm.model.memory import cell_of


def test_only_the_last_value_is_a_slot(training_set_of, labelled, outputs):
    places = ["西湖", "灵隐寺", "外滩"]
    training_set = training_set_of(
        labelled({"go": [f"导航去<place>{place}</place>" for place in places]})
    )
    made = outputs("self_corrected", training_set)
    assert sum(sum(place in turn.text for place in places) == 2 for turn in made) > 100
    for turn in made:
        (span,) = turn.spans
        if turn.memory is None:
            assert span.end == len(turn.text) and span.start > len("导航去西湖")
        else:  # said a turn later, so the intent is the remembered one
            assert turn.memory == cell_of(turn.intents[0])
