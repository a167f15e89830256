"""Inputs of the kinds that break Chinese NLU tools, through the built-in model."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import silstm

LISTS = {
    "song": [
        "Blue Moon",
        "Let It Go",
        "晚風2030",
        "晚风",
        "晚风吹",
        "C++",
        "C#",
        "晴天(Live)",
        "青花瓷",
    ],
    "singer": ["毛不易", "五月天"],
    "destination": [
        {"value": "上海", "aliases": ["魔都"]},
        "人民路26号",
        "人民广场",
        "西湖",
        "三里屯",
    ],
    "contact_name": ["曾小满", "王姐", "林小舟", "林小周", "欧阳"],
}


@pytest.fixture(scope="module")
def listed():
    return silstm.load(thesauri=LISTS)


@pytest.mark.parametrize(
    ("text", "name", "heard", "value"),
    [
        ("放一首 Let It Go", "song", "Let It Go", "Let It Go"),
        ("导航 去 火车站", "destination", "火车站", "火车站"),
        ("导航 去 东方 花园", "destination", "东方 花园", "东方花园"),
        ("导航去西湖！", "destination", "西湖", "西湖"),
        ("嗯…去西湖", "destination", "西湖", "西湖"),
        ("🚗去西湖", "destination", "西湖", "西湖"),
        ("播放ＢＬＵＥ ＭＯＯＮ", "song", "ＢＬＵＥ ＭＯＯＮ", "Blue Moon"),
        ("導航到人民廣場", "destination", "人民廣場", "人民广场"),
        ("放晚风二零三零", "song", "晚风二零三零", "晚風2030"),
        ("拨打幺零零八六", "phone_num", "幺零零八六", "10086"),
        ("导航去三里屯", "destination", "三里屯", "三里屯"),
        ("放五月天的歌", "singer", "五月天", "五月天"),
        ("放毛不一的歌", "singer", "毛不一", "毛不易"),
        ("导航去人民路25号", "destination", "人民路25号", "人民路25号"),
        ("播放C++", "song", "C++", "C++"),
        ("播放晴天(Live)", "song", "晴天(Live)", "晴天(Live)"),
        ("去魔都", "destination", "魔都", "上海"),
        ("放晚风", "song", "晚风", "晚风"),
        ("打给增小满", "contact_name", "增小满", "曾小满"),
        ("打给玉姐", "contact_name", "玉姐", "玉姐"),
        ("打给林小周", "contact_name", "林小周", "林小周"),
        ("打给欧阳", "contact_name", "欧阳", "欧阳"),
    ],
)
def test_the_slot_has_the_text_as_typed_and_the_right_value(listed, text, name, heard, value):
    found = [(s.name, s.text, s.value, s.start) for s in listed.parse(text).slots]
    assert found == [(name, heard, value, text.index(heard))]


@pytest.mark.parametrize(
    ("texts", "intent"),
    [
        (["下一首。"], "music.next"),
        (["放首歌", "停"], "music.pause"),
        (["桌蓝七呀跑"], "OTHERS"),
        (["他昨天那个事"], "OTHERS"),
        (["嗯"], "OTHERS"),
    ],
)
def test_the_last_turn_has_the_right_intent(nlu, texts, intent):
    (turns,) = nlu.parse_sessions([texts])
    assert turns[-1].intent == intent
    assert 0 < turns[-1].confidence <= 1


def test_a_short_answer_is_a_call_to_that_contact(nlu):
    ((_, turn),) = nlu.parse_sessions([["打电话", "林小舟"]])
    assert turn.intent == "phone_call.make_a_phone_call"
    assert [(slot.name, slot.value) for slot in turn.slots] == [("contact_name", "林小舟")]


def test_a_tie_is_offered_and_not_guessed(listed):
    (slot,) = listed.parse("打给林小州").slots
    assert (slot.value, slot.listed) == ("林小州", False)
    assert {candidate.value for candidate in slot.candidates[:2]} == {"林小舟", "林小周"}


def test_the_same_typo_twice_is_corrected_twice(listed):
    assert [s.value for s in listed.parse("放青花词再放青花词").slots] == ["青花瓷", "青花瓷"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("导航去乾安县", "乾安县"),
        ("打给王乾", "王乾"),
        ("导航去鮀江街道", "鮀江街道"),
        ("播放周杰倫", "周杰伦"),
    ],
)
def test_only_traditional_text_is_simplified(nlu, text, value):
    assert [slot.value for slot in nlu.parse(text).slots] == [value]


@pytest.mark.parametrize("text", ["下1首", "暂停1下", "关1下空调", "来1首稻香"])
def test_a_1_for_the_numeral_changes_nothing(nlu, text):
    one, other = nlu.parse(text), nlu.parse(text.replace("1", "一"))
    assert (one.intents, one.slots) == (other.intents, other.slots)


@pytest.mark.parametrize(
    ("text", "slot", "entry"),
    [
        ("给我妈妈打电话", "contact_name", "妈妈"),
        ("打电话给我的妈妈", "contact_name", "妈妈"),
        ("给我老婆打个电话", "contact_name", "老婆"),
        ("播放晚风", "song", "林小舟 - 晚风"),
        ("播放晚风", "song", "01. 晚风"),
        ("播放晚风", "song", "晚风 (Live)"),
        ("播放晚风", "song", "晚风.mp3"),
        ("导航去义乌", "destination", "义乌市"),
    ],
)
def test_an_entry_is_found_by_the_name_that_people_say(nlu, text, slot, entry):
    turn = nlu.session(thesauri={slot: [entry]}).parse(text)
    assert [(s.name, s.value, s.listed) for s in turn.slots] == [(slot, entry, True)]


PIECES = [
    "播放",
    "打给",
    "去",
    "周杰倫",
    "林小舟",
    "Let It Go",
    " ",
    "(",
    ")",
    "》",
    "1",
    "<unk>",
    "🚗",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=6).map("".join))
@example("周杰倫")
@example("Let It Go")
@example("林 小舟")
def test_every_slot_lies_inside_its_text(listed, text):
    for slot in (*listed.parse(text).slots, *listed.session().parse(text, expect="song").slots):
        assert 0 <= slot.start < slot.end <= len(text)
        assert len(slot.text) == slot.end - slot.start
        assert text.startswith(slot.text, slot.start)
