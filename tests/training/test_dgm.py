import pytest

import silstm
from silstm.training.speech import PHRASES

TWO = "导航去机场然后放首周杰伦的歌"


@pytest.fixture(scope="module")
def dgm(tmp_path_factory):
    changes = ["training.epochs=10", "training.r_drop=0", "training.batch_size=32"]
    model = tmp_path_factory.mktemp("dgm") / "model"
    lists = {"singer": ["周杰伦"], "destination": ["机场"]}
    return silstm.train(PHRASES / "car.txt", model, config="dgm", thesauri=lists, overrides=changes)


@pytest.mark.parametrize("order", [1, -1])
def test_single_intent_data_gives_two_requests_in_spoken_order(dgm, order):
    session = dgm.session()
    turn = session.parse("然后".join(TWO.split("然后")[::order]))
    intents = ["navigation.navigation", "music.play"][::order]
    assert [intent.name for intent in turn.intents] == intents
    assert turn.intent == intents[0]
    assert [slot.value for slot in turn.slots] == ["机场", "周杰伦"][::order]
    assert [slot.intent for slot in turn.slots] == intents
    assert session.state["intent"] == intents[-1]


def test_it_reads_the_memory_cell(dgm):
    sessions = dgm.parse_sessions([["放首周杰伦的歌", "取消"], ["导航去机场", "取消"]])
    assert [turns[1].intent for turns in sessions] == [
        "music.pause",
        "navigation.cancel_navigation",
    ]


def test_batch_equals_stream(dgm):
    texts = [TWO, "取消", "打电话给妈妈再播放周杰伦的歌", "", "下一首", "去" * 512]
    (batched,) = dgm.parse_sessions([texts])
    for ours, theirs in zip(batched, map(dgm.session().parse, texts), strict=True):
        assert [i.name for i in ours.intents] == [i.name for i in theirs.intents]
        assert ours.slots == theirs.slots


def test_each_intent_is_relevant_to_its_own_words(dgm):
    tokens, intents, (navigation, music) = dgm.relevance(TWO)
    assert ("".join(tokens), intents) == (TWO, ["navigation.navigation", "music.play"])
    assert min(sum(navigation[:5]), sum(music[7:])) > 0.7
