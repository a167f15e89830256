import re

import pytest

from silstm.training.augment.near_misses import Complaints, NearMisses

CABIN = {
    "open": ["打开车窗", "把窗户打开"],
    "close": ["关闭车窗", "把窗户关上"],
    "heat": ["打开座椅加热", "开启座椅加热"],
    "warmer": ["空调温度调高", "调高温度"],
    "cooler": ["空调温度调低", "调低温度"],
    "volume": ["音量调到<level>二十</level>", "把音量设为<level>十</level>"],
}


@pytest.fixture(scope="module")
def cabin(training_set_of, labelled):
    return training_set_of(labelled(CABIN))


@pytest.fixture(scope="module")
def refused(cabin, outputs):
    turns = outputs("near_misses", cabin, count=6000)
    assert {turn.intents for turn in turns} == {(0,)}
    return {turn.text for turn in turns}


@pytest.mark.parametrize("words", ["后备箱", "方向盘加热", "座椅通风", "座椅温度"])
def test_a_thing_that_the_data_lacks_is_out_of_scope(refused, words):
    assert any(words in text for text in refused)


@pytest.mark.parametrize("pattern", ["关[闭掉]座椅加热", "音量[调减降][小低]二十"])
def test_an_action_that_the_data_lacks_is_out_of_scope(refused, pattern):
    assert any(re.fullmatch(pattern, text) for text in refused)


@pytest.mark.parametrize(
    "text", ["打开玻璃", "关掉车窗", "打开座位加热", "空调气温调高", "降低温度"]
)
def test_other_words_for_what_the_data_has_are_not(refused, text):
    assert text not in refused


def test_no_thing_is_refused_where_a_slot_could_take_it(training_set_of, labelled, outputs):
    turns = {"on": ["打开<device>台灯</device>", "开启<device>空调</device>"], "air": ["打开车窗"]}
    made = outputs("near_misses", training_set_of(labelled(turns)))
    assert all(re.search("窗|玻璃", turn.text) for turn in made)


def test_a_complaint_asks_for_the_other_direction(cabin, outputs):
    labels = {
        t.text: cabin.spec.intents[t.intents[0]] for t in outputs("complaints", cabin, count=2000)
    }
    assert (labels["空调温度太高了"], labels["冻死我了"]) == ("cooler", "warmer")
    assert {label for text, label in labels.items() if "太低" in text or "不够高" in text} == {
        "warmer"
    }


@pytest.mark.parametrize("kind", [NearMisses, Complaints])
def test_data_that_controls_nothing_gets_neither(training_set_of, labelled, kind):
    turns = {"weather": ["今天天气怎么样"], "joke": ["讲个笑话"]}
    assert not kind(training_set_of(labelled(turns)), 1).applies


def test_a_complaint_of_a_switched_thing_asks_for_its_other_state(cabin, outputs):
    made = outputs("complaints", cabin, count=3000)

    def labels(pattern):
        return {cabin.spec.intents[t.intents[0]] for t in made if re.search(pattern, t.text)}

    assert labels("^(车窗|窗户)开着") == {"close"}
    assert labels("^(车窗|窗户)关着") == {"open"}
    assert labels("^座椅太[凉冷]") == {"heat"}
    assert labels("^座椅太烫") == set()


@pytest.mark.parametrize("pattern", ["^座椅太烫", "座椅往[前后]"])
def test_what_only_a_missing_action_would_mend_is_out_of_scope(refused, pattern):
    assert any(re.search(pattern, text) for text in refused)
