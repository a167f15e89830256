import pytest
from hypothesis import given
from hypothesis import strategies as st

import silstm
from silstm.text.markers import blank_markers, without_markers
from silstm.text.normalise import match_key
from silstm.text.tokens import name_symbols, split_characters, split_words

ANYWHERE = [
    "<|zh|><|NEUTRAL|><|Speech|><|woitn|>", "<|startoftranscript|>", "<|1.50|>", "<unk>", "<UNK>",
    "[unk]", "<s>", "</s>", "<sil>", "<SPOKEN_NOISE>", "<sos/eos>", "[_BEG_]", "[_TT_150]",
    "[_extra_token_50360]", "[_LANG_zh]",
    "[BLANK_AUDIO]", "[00:00.000 --> 00:02.000]", "[0.00s -> 2.00s]", "[00:01.23]", "[1.2, 3.4]",
    "<00:00:01.000>", "[SPEAKER_00]", "[音乐]", "（正在播放音乐）", "(音樂)", "【掌声】",
    "（咳嗽）", "*笑*", "[Music]", "(laughs)", "[ Silence ]", "♪ 啦啦啦 ♪", "🎼😊",
]  # fmt: skip
LEADING = [
    "1\n00:00:01,000 --> 00:00:02,500\n", "WEBVTT\n\n00:01.000 --> 00:02.000\n", "00:00:01.250 ",
    "[00:07] ", "SPEAKER_01: ", "Speaker 2: ", "spk0:", "说话人1：", "发言人 2 00:12\n", "<v 小舟>",
    "[0.00s -> 2.00s] 说话人 A：", "（电话铃响）", "(upbeat music) ",
    "0.320 -- 1.920: ", "12.50s --> 14.00s ", "0.031 -- 2.798 speaker_00: ",
]  # fmt: skip
TURNS = [
    "打电话给林小舟",
    "播放稻香",
    "导航去人民路26号",
    "下一首",
    "暂停播放",
    "拨打10086",
    "取消",
]


def parsed(nlu, text):
    turn = nlu.parse(text)
    assert all(text[slot.start : slot.end] == slot.text for slot in turn.slots)
    return turn.intent, turn.confidence, [(s.name, s.value, s.resolved) for s in turn.slots]


@pytest.mark.parametrize("marker", ANYWHERE + LEADING)
def test_a_marker_gives_no_token_and_offsets_stay_in_the_callers_text(marker):
    tokens = split_characters(marker + "下一首")
    assert (tokens.symbols, tokens.starts[0]) == ("下一首", len(marker))
    assert split_words(marker + "next song").starts == [len(marker), len(marker) + 5]
    assert match_key(marker + "下一首") == "下一首"


@given(st.sampled_from(TURNS), st.sampled_from(["", *LEADING]), st.data())
def test_a_turn_parses_as_it_does_without_its_markers(nlu, text, leading, data):
    marked = text
    for place in sorted(data.draw(st.sets(st.integers(0, len(text)), max_size=3)), reverse=True):
        marked = marked[:place] + data.draw(st.sampled_from(ANYWHERE)) + marked[place:]
    assert parsed(nlu, leading + marked) == parsed(nlu, text)


@pytest.mark.parametrize(
    "text",
    [
        "[音乐]",
        "（正在播放音乐）",
        "(车门关闭)",
        "<|zh|>[导航播报]。",
        "(播放音乐)(掌声)",
        "*音乐*",
        "♪♪",
    ],
)
def test_a_caption_alone_is_out_of_scope_and_leaves_the_memory(nlu, text):
    session = nlu.session()
    session.parse("导航去西湖")
    state = session.state
    turn = session.parse(text)
    assert (turn.intent, turn.slots, session.state) == ("OTHERS", (), state)


@pytest.mark.parametrize(
    "text",
    [
        "播放《晚风》", "《音乐》", "【晚风】", "播放(Live)", "播放<b>a||b</b>", "播放晴天(纯音乐)",
        "播放稻香（女声）", "播放【雨声】", "导航去星巴克（音乐学院店）",
        "闹钟定在[07:30]", "07:30:00 叫我",
        "傻*吧傻*", "音量调到(2.5)", "从7:30到8:30", "打给发言人", "turn on speaker 2",
    ],
)  # fmt: skip
def test_what_the_user_asks_for_stays_text(text):
    assert blank_markers(text) == text


def test_a_name_is_never_a_marker():
    assert name_symbols("(掌声)") == "掌声"
    assert silstm.Corrector({"song": ["(Live)"]}).look_up("song", "live").value == "(Live)"


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("稻<unk>香", "稻香"),
        ("Let <unk> It[noise]Go", "Let It Go"),
        ("yester@@ day", "yesterday"),
        ("138<|1.00|>0013", "1380013"),
    ],
)
def test_a_value_closes_up_around_a_marker(text, spoken):
    assert without_markers(text, 0, len(text)) == spoken


@given(st.text("[]()（）<>|*♪:-. \n\0\ud800019s音乐unk", max_size=40))
def test_blanking_keeps_every_offset(text):
    blanked = blank_markers(text)
    assert all(new in (old, " ") for old, new in zip(text, blanked, strict=True))
