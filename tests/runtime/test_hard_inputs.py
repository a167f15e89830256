"""Inputs of the kinds that break Chinese NLU tools, through the built-in model."""

import pytest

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
    assert [s.value for s in listed.parse("播放青花词播放青花词").slots] == ["青花瓷", "青花瓷"]
