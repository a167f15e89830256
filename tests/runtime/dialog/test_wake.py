import pytest

import silstm
from silstm.lexicon import Lexicon
from silstm.runtime.dialog.wake import WakeWords

NAMES = Lexicon.of({"song": ["小迪小迪之歌"], "contact_name": ["小杜"]})


@pytest.fixture(scope="module")
def woken():
    return silstm.load(wake_words=["小迪小迪"])


@pytest.mark.parametrize(
    ("word", "text", "left"),
    [
        ("小迪小迪", "小迪小迪打开空调", "打开空调"),
        ("小迪小迪", "小迪，小迪，小迪打开空调", "打开空调"),
        ("小迪小迪", "嗯小弟小笛打开空调小迪小迪", "嗯打开空调"),
        ("小迪小迪", "打电话给小迪", "打电话给小迪"),
        ("小迪小迪", "小迪小迪播放小迪小迪之歌", "播放小迪小迪之歌"),
        ("小爱同学", "小愛同學下一首", "下一首"),
        ("小爱同学", "下一首小艾同学", "下一首"),
        ("Hey Nomi", "hey, NOMI 下一首", "下一首"),
        ("小度", "小度打开消毒柜", "打开消毒柜"),
        ("小度", "消毒柜打开", "消毒柜打开"),
        ("小度", "小渡小度打给小杜", "打给小杜"),
        ("小度", "打给王小度", "打给王小度"),
    ],
)
def test_wake_words_are_blanked_in_place_and_names_stay(word, text, left):
    blanked = WakeWords([word]).blank(text, NAMES)
    assert len(blanked) == len(text)
    assert blanked.replace(" ", "") == left


@pytest.mark.parametrize(
    "text", ["小迪小迪打电话给林小舟", "打电话给林小舟小迪小迪", "小弟小迪，打电话给小迪小迪林小舟"]
)
def test_a_turn_parses_as_without_its_wake_words_with_the_callers_offsets(woken, text):
    turn = woken.parse(text)
    (slot,) = turn.slots
    assert (turn.text, slot.value, slot.start) == (text, "林小舟", text.index("林"))
    assert turn.confidence == pytest.approx(woken.parse("打电话给林小舟").confidence, abs=1e-5)
    (streamed,) = woken.parse_stream([(None, text)])
    assert (streamed.text, streamed.slots[0].text) == (text, "林小舟")


def test_a_wake_word_inside_a_slot_stays_out_of_its_value(woken):
    (slot,) = woken.parse("导航去杭州小迪小迪东站").slots
    assert (slot.text, slot.value) == ("杭州小迪小迪东站", "杭州东站")


@pytest.mark.parametrize("hints", [{}, {"expect": "contact_name"}])
def test_a_wake_word_alone_is_out_of_scope_and_leaves_the_memory(woken, hints):
    session = woken.session()
    session.remember("music.play")
    before = session.state
    turn = session.parse("小迪小迪！", **hints)
    assert (turn.intent, turn.slots, session.state) == ("OTHERS", (), before)


@pytest.mark.parametrize("words", ["小迪小迪", [""], ["！"], [1], 1, ["小迪"] * 101])
def test_bad_wake_words_are_refused(words):
    with pytest.raises(silstm.UsageError, match="wake"):
        WakeWords(words)
