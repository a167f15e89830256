import pytest

from silstm.model.relations import Relation
from silstm.training.data.examples import numbered
from silstm.types import Example

TURNS = {
    "window_open": ["打开车窗", "把<pos>主驾</pos>车窗打开", "开一下窗户"],
    "window_close": ["关闭车窗", "把窗户关上", "关掉<pos>后排</pos>车窗"],
    "fridge_close": ["关闭冰箱", "把冰箱关掉", "冰箱关了"],
    "temp_set": [
        "温度调到<temp>二十度</temp>",
        "温度设为<temp>18度</temp>",
        "调到<temp>25度</temp>",
    ],
}


@pytest.fixture(scope="module")
def data(training_set_of, labelled):
    return training_set_of(labelled(TURNS))


def test_intents_are_kin_by_their_thing_or_by_their_action(data):
    number, kinship = data.spec.numbers, data.topics.kinship()
    thing, action = kinship[number["window_close"]]
    assert thing[number["window_open"]] > 200 and thing[number["fridge_close"]] == 0
    assert action[number["fridge_close"]] == 255 and action[number["window_open"]] == 0


def test_an_example_that_names_no_thing_may_go_on_from_the_last_request(data):
    relations = {e.text: data.topics.with_relation(e).relation for e in data.examples}
    assert [text for text, relation in relations.items() if relation is Relation.OPEN] == [
        "调到25度"
    ]


def test_a_conversations_turn_with_nothing_to_refer_to_is_not_taught_as_whole(data):
    turns = [("关了吧", ()), ("打开车窗", ("window_open",)), ("真凉快", ())]
    examples = [Example(text, intents, session="1", kind="talk") for text, intents in turns]
    relations = [turn.relation for turn in numbered(examples, data.spec)]
    assert relations == [None, Relation.WHOLE, Relation.WHOLE]
