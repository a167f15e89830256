from silstm.values import resolve


def test_swapping_keeps_the_wording_and_draws_on_the_thesaurus(training_set, outputs, turn_of):
    turn = turn_of(training_set, "请放一下 Let It Go！")
    made = outputs("swap_values", training_set, [turn])
    assert {varied.wording for varied in made} == {turn.wording}
    assert {varied.spans[0].value for varied in made} >= {"稻香", "消愁"}


def test_a_typed_value_still_resolves_and_is_never_misheard(training_set, outputs, turn_of):
    turn = turn_of(training_set, "温度调到二十六度")
    assert all(
        resolve(t.spans[0].value, "number") for t in outputs("swap_values", training_set, [turn])
    )
    assert {varied.text for varied in outputs("homophones", training_set, [turn])} == {turn.text}


def test_a_misheard_value_differs_in_one_character(training_set, outputs, turn_of):
    turn = turn_of(training_set, "导航去西湖")
    for varied in outputs("homophones", training_set, [turn], count=30):
        assert varied.wording == turn.wording
        assert sum(a != b for a, b in zip(varied.text, turn.text, strict=True)) <= 1


def test_a_misheard_turn_keeps_its_length_its_labels_and_its_numbers(
    training_set, outputs, turn_of
):
    source = turn_of(training_set, "温度调到二十六度")
    made = outputs("misheard", training_set, [source])
    assert len({turn.text for turn in made}) > 50
    assert {(turn.text[4:], turn.intents, turn.spans) for turn in made} == {
        ("二十六度", source.intents, source.spans)
    }
