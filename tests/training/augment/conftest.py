import random

import pytest

from silstm.training.augment.sampler import GENERATORS, VARIATIONS

DEVICES = ["空调", "天窗", "阅读灯"]
TURNS = {
    "on": [
        w.format(f"<device>{d}</device>")
        for w in ("打开车里的{}", "帮我把{}打开吧")
        for d in DEVICES
    ],
    "off": [
        w.format(f"<device>{d}</device>")
        for w in ("关闭车里的{}", "帮我把{}关掉吧")
        for d in DEVICES
    ],
    "go": [
        "导航去<place role=to>西湖</place>",
        "从<place role=from>机场</place>到<place role=to>外滩</place>",
        "<place role=to>灵隐寺</place>",
    ],
    "play": [
        "播放<singer>毛不一||毛不易</singer><song>消愁</song>",
        "请放一下 <song>Let It Go</song>！",
        "放歌",
    ],
    "heat": ["温度调到<degrees>二十六度</degrees>", "调成<degrees>18度</degrees>吧"],
    "louder": ["音量调大", "把音量调高一点"],
    "pause": ["别放了", "停"],
    "OTHERS": ["他昨天那个事"],
}


@pytest.fixture(scope="module")
def training_set(training_set_of, labelled):
    """Turns outside any session. No variation applies until a `Sampler` lists them."""
    made = training_set_of(
        labelled(TURNS), "slot_types.degrees=number", thesauri={"song": ["稻香"]}
    )
    made.negatives = ["晚饭吃什么", "这个月房租交了没有"]
    return made


@pytest.fixture(scope="session")
def outputs():
    """What one augmenter makes under many seeds. A variation is given each of `turns` in turn."""

    def run(name, training_set, turns=None, count=300):
        augmenter = (VARIATIONS | GENERATORS)[name](training_set, 1)
        assert augmenter.applies
        turns, rngs = turns or training_set.examples, map(random.Random, range(count))
        if name in VARIATIONS:
            return [augmenter(turns[n % len(turns)], rng) for n, rng in enumerate(rngs)]
        made = list(filter(None, map(augmenter, rngs)))
        assert made
        return made

    return run


@pytest.fixture(scope="session")
def turn_of():
    return lambda training_set, text: next(e for e in training_set.examples if e.text == text)
