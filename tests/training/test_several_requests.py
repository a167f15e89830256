"""`default`, trained on single requests alone, cuts a turn that holds several."""

import pytest

pytestmark = pytest.mark.slow

DEVICES = ["空调", "座椅通风", "车窗", "天窗", "阅读灯", "座椅加热", "后备箱", "雨刷"]
WORDINGS = {"on": ["打开{}", "把{}打开", "开启{}"], "off": ["关闭{}", "把{}关掉", "关上{}"]}


@pytest.fixture(scope="module")
def car(train, labelled):
    turns = {
        intent: [w.format(f"<device>{device}</device>") for w in wordings for device in DEVICES]
        for intent, wordings in WORDINGS.items()
    }
    changes = ["training.epochs=4", "training.small_data=200", "training.batch_size=16"]
    return train(
        labelled(turns),
        *changes,
        "training.memorise=0",
        "training.held_out=0",
        "augment.compose=1.5",
        "augment.out_of_scope=0.1",
    ).nlu


def requests(turn):
    return [
        (intent.name, turn.text[intent.start : intent.end], [slot.value for slot in intent.slots])
        for intent in turn.intents
    ]


def test_an_intent_may_come_twice_each_with_its_stretch_and_slots(car):
    turn = car.parse("打开空调打开座椅通风")
    assert requests(turn) == [("on", "打开空调", ["空调"]), ("on", "打开座椅通风", ["座椅通风"])]
    assert [slot.value for slot in turn.slots] == ["空调", "座椅通风"]


def test_the_first_request_names_the_turn_and_the_last_is_remembered(car):
    session = car.session()
    turn = session.parse("关闭天窗然后打开空调")
    assert requests(turn) == [("off", "关闭天窗", ["天窗"]), ("on", "然后打开空调", ["空调"])]
    assert (turn.intent, session.state["intent"]) == ("off", "on")


def test_a_single_request_stays_whole(car):
    assert requests(car.parse("把座椅加热打开")) == [("on", "把座椅加热打开", ["座椅加热"])]


def test_batch_equals_stream(car, assert_batch_equals_stream):
    texts = ["打开车窗打开天窗", "关闭雨刷", "", "关闭空调再打开车窗", "打开空调" * 128]
    assert_batch_equals_stream(car, texts)


def test_a_labelled_turn_with_several_requests_parses_as_labelled(train, labelled):
    turns = {"go": ["去<place>西湖</place>"], "play": ["放<song>稻香</song>"]}
    turns["go#play"] = ["去<place>外滩</place>再放<song>晴天</song>"]
    turn = train(labelled(turns)).nlu.parse("去外滩再放晴天")
    assert requests(turn) == [("go", "去外滩", ["外滩"]), ("play", "再放晴天", ["晴天"])]
