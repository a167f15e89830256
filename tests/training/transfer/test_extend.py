import pytest

import silstm
from silstm.training.transfer.extend import Extension

CORRECTIONS = {
    "aircon.off": ["太吵了"],
    "music.next": ["这首听腻了", "停一下换个别的"],
    "OTHERS": ["播放列表是谁建的"],
    "navigation.navigation": ["放我在<destination>晴天广场</destination>"],
    "chat": ["陪我说说话", "聊聊天吧"],
}


@pytest.fixture(scope="module")
def extended(train, examples, labelled):
    data = [examples / "air_conditioning.txt", labelled(CORRECTIONS)]
    return train(
        data,
        "training.epochs=4",
        "training.small_data=200",
        "training.batch_size=16",
        "training.learning_rate=0.003",
        base="builtin",
    ).nlu


@pytest.mark.slow
def test_an_extended_model_knows_the_old_and_the_new(extended, examples, nlu):
    assert extended.out_of_scope == "OTHERS"
    assert set(extended.intents) > {*nlu.intents, "chat"}
    session = extended.session()
    assert session.parse("我想听青花词").slots[0].value == "青花瓷"
    assert session.peek("取消").intent == "music.pause"
    turn = session.parse("把空调调到十九度")
    assert (turn.intent, turn.slots[0].resolved.value) == ("aircon.set_temperature", 19)
    before, after = (silstm.evaluate(m, examples / "labelled.txt").metrics for m in (nlu, extended))
    assert after["joint_accuracy"] >= before["joint_accuracy"] - 0.1


@pytest.mark.slow
@pytest.mark.parametrize("history", [[], ["播放稻香"], ["导航去机场", "他昨天那个事"]])
def test_corrections_hold_alone_and_in_the_middle_of_a_session(extended, history):
    session = extended.session()
    for text in history:
        session.parse(text)
    for intent, (text, *_) in CORRECTIONS.items():
        turn = session.peek(text.replace("<destination>", "").replace("</destination>", ""))
        assert turn.intent == intent
        assert [slot.value for slot in turn.slots] == ["晴天广场"] * ("<" in text)


@pytest.mark.slow
def test_a_model_on_the_small_encoder_is_extended_with_its_labels_kept(train, examples):
    old, new = examples / "air_conditioning.txt", examples / "timers.txt"
    base = train(old, "training.epochs=3").folder
    nlu, _ = train(new, "training.epochs=3", "training.batch_size=16", base=base)
    assert silstm.evaluate(nlu, [old, new]).metrics["joint_accuracy"] == 1
    assert nlu.parse("空调调到十七度").intent == "aircon.set_temperature"
    turn = nlu.parse("倒计时七分钟")
    assert (turn.intent, [slot.text for slot in turn.slots]) == ("timer.set", ["七分钟"])


@pytest.mark.slow
@pytest.mark.parametrize("config", ["default", "dgm"])
def test_one_out_of_scope_correction_extends_a_model_with_no_slots(train, labelled, config):
    base = train(
        labelled({"on": ["打开空调", "开空调"], "off": ["关闭空调", "关空调"]}), config=config
    )
    nlu, _ = train(labelled({"OTHERS": ["开空调费油"]}), base=base.folder)
    assert [nlu.parse(text).intent for text in ("开空调费油", "开空调")] == ["OTHERS", "on"]


def test_a_config_file_lies_over_the_gentle_schedule(write):
    mine = write("training:\n  epochs: 3\ncorrector:\n  skip: [song]\n", "mine.yaml")
    config = Extension("builtin").config(mine, ["training.batch_size=8"], [])
    assert (config.training.epochs, config.training.batch_size) == (3, 8)
    assert config.corrector.skip == ("song",)
    assert config.augment == Extension("builtin").config("default", [], []).augment


@pytest.mark.parametrize("change", ["network.width=64", "features.memory=false"])
def test_another_shape_is_a_clear_error(train, examples, change):
    with pytest.raises(silstm.ConfigError, match=f"{change.split('=')[0]} must stay the base's"):
        train(examples / "timers.txt", change, base="builtin")


def test_a_named_config_of_another_backend_is_a_clear_error(train, examples):
    with pytest.raises(silstm.ConfigError, match=r"network\.backend must stay the base's"):
        train(examples / "timers.txt", base="builtin", config="dgm")
