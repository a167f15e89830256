import pytest

pytestmark = pytest.mark.slow

TWO = "导航去机场然后放首周杰伦的歌"
PLACES = ["机场", "西湖", "火车站", "公司", "人民广场"]
SINGERS = ["周杰伦", "毛不易", "王菲", "邓丽君", "朴树"]
TOPICS = [
    ("navigation.navigation", "destination", PLACES, ["导航去{}", "带我到{}"], "navigation.cancel"),
    ("music.play", "singer", SINGERS, ["放首{}的歌", "播放{}"], "music.pause"),
]


@pytest.fixture(scope="module", params=["recurrent", "pretrained"])
def dgm(request, train, write):
    sessions = [
        f"{w}{value}\t{w.format(value)}\t{intent}\t{w.format(f'<{slot}>{value}</{slot}>')}\n"
        f"{w}{value}\t取消\t{cancel}\t取消\n"
        for intent, slot, values, wordings, cancel in TOPICS
        for value in values
        for w in wordings
    ]
    changes = ["training.epochs=4", "training.small_data=250", "training.batch_size=16"]
    changes += ["training.r_drop=0", "training.memorise=0", f"network.encoder={request.param}"]
    lists = {"singer": ["周杰伦"], "destination": ["机场"]}
    return train(write("".join(sessions)), *changes, config="dgm", thesauri=lists).nlu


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
    assert [turns[1].intent for turns in sessions] == ["music.pause", "navigation.cancel"]


def test_batch_equals_stream(dgm, assert_batch_equals_stream):
    texts = [TWO, "取消", "打电话给妈妈再播放周杰伦的歌", "", "下一首", "去" * 512]
    assert_batch_equals_stream(dgm, texts)


def test_each_intent_is_relevant_to_its_own_words(dgm):
    tokens, intents, (navigation, music) = dgm.relevance(TWO)
    assert ("".join(tokens), intents) == (TWO, ["navigation.navigation", "music.play"])
    assert min(sum(navigation[:5]), sum(music[7:])) > 0.7


@pytest.fixture(scope="module")
def english(train, labelled):
    cities, artists = ["rome", "new york", "oslo", "lima"], ["queen", "the who", "adele", "abba"]
    turns = {
        "fly": [f"{verb} <city>{c}</city>" for verb in ("fly to", "take me to") for c in cities],
        "play": [f"{verb} <artist>{a}</artist>" for verb in ("play", "put on") for a in artists],
    }
    changes = ["training.epochs=8", "training.small_data=400", "training.batch_size=16"]
    return train(labelled(turns), *changes, "training.r_drop=0", config="dgm").nlu


def test_a_spaced_turn_is_cut_into_requests_whose_intent_may_repeat(english):
    turn = english.parse("Play queen and then fly to new york and also play abba.")
    requests = [(intent.name, [slot.text for slot in intent.slots]) for intent in turn.intents]
    assert requests == [("play", ["queen"]), ("fly", ["new york"]), ("play", ["abba"])]


def test_any_spaced_word_can_be_read_letter_by_letter(english, assert_batch_equals_stream):
    assert english.spec.letters
    assert_batch_equals_stream(
        english, ["play beyoncé", "fly to 北京", "play " + "a" * 400, "\ud800"]
    )
