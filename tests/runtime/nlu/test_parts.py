from silstm.model.forms import Role
from silstm.runtime.nlu.parts import Part, exclusions_in, one_for_each
from silstm.training.forms.grammar import labelled


def parts_of(marked):
    turn = labelled(marked)
    each = one_for_each(Part(range(len(turn.roles))), turn.roles)
    return [part.of(turn.text, turn.tokens) for part in each]


def test_each_thing_takes_the_shared_words_and_its_text_has_no_other_thing():
    found = parts_of("把‹左后›<和>‹右后›车窗<都>关了")
    assert [tokens.symbols for _, tokens in found] == ["把左后车窗关了", "把右后车窗关了"]
    assert found[0][0] == "把左后   车窗 关了"
    assert list(found[1][1].starts) == [0, 4, 5, 6, 7, 9, 10]


def test_things_that_share_no_words_are_one_value():
    assert parts_of("‹张三›<和>‹李四›") == []


def test_nothing_is_excluded_without_a_word_that_says_so():
    roles = labelled("<除了>[台灯]<和>[风扇]都关掉").roles
    assert exclusions_in(range(len(roles)), roles) == [(2, 4), (5, 7)]
    assert exclusions_in(range(3), [Role.EXCLUDED, Role.EXCLUDED, Role.PLAIN]) == []
