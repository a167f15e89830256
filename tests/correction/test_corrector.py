import math
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from silstm.correction import Corrector, Lookup
from silstm.errors import UsageError
from silstm.text.pinyin import homophones
from silstm.types import Entry


def look_up(entries, text, fuzzy=True, **options):
    return Corrector({"slot": entries}, **options).look_up("slot", text, fuzzy=fuzzy)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("ＢＬＵＥ ＭＯＯＮ", "Blue Moon"),
        ("letitgo", "Let It Go"),
        ("人民廣場", "人民广场"),
        ("晚风二零三零", "晚風2030"),
        ("晚风两千零三十", "晚風2030"),
        ("30出头", "三十出头"),
        ("幺零零八六", "10086"),
        ("调频九十七点四", "调频97.4"),
        ("c++", "C++"),
        ("...", "..."),
    ],
)
def test_another_way_of_writing_an_entry_is_an_exact_match(any_size, text, entry):
    assert look_up([entry, "C"], text, fuzzy=False) == Lookup(entry, listed=True)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("青花词", "青花瓷"),
        ("毛不一", "毛不易"),
        ("增小满", "曾小满"),
        ("善田芳", "单田芳"),
        ("常治", "长治"),
        ("山里屯", "三里屯"),
        ("欧阳拉拉", "欧阳娜娜"),
        ("房飞红", "黄飞鸿"),
        ("blue mon", "Blue Moon"),
        ("人名路26号", "人民路26号"),
        ("北京首都机场", "北京首都国际机场"),
    ],
)
def test_a_misheard_entry_is_corrected(any_size, text, entry):
    found = look_up([entry, "晚风"], text)
    assert (found.value, found.listed, found.corrected) == (entry, True, True)
    assert found.candidates[0].value == entry


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("玉姐", "王姐"),
        ("王小明", "王小红"),
        ("上海西站", "上海南站"),
        ("南京大学", "北京大学"),
        ("中国农业银行", "中国工商银行"),
        ("晚风", "晚风吹"),
        ("嗯", "恩"),
        ("", "晚风"),
    ],
)
def test_another_valid_name_is_left_alone(text, entry):
    found = look_up([entry], text)
    assert (found.value, found.listed, found.corrected) == (text, False, False)


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("人民路25号", "人民路26号"),
        ("人民路二十五号", "人民路26号"),
        ("人民路十号大院", "人民路四号大院"),
        ("第二人民医院", "第一人民医院"),
        ("13800138001", "13800138000"),
        ("1380013800", "13800138000"),
        ("调频97.4", "调频974"),
        ("速度与激情7", "速度与激情"),
        ("幸福小区一栋二单元", "幸福小区二栋单元"),
        ("五一广场", "五十一广场"),
        ("下个星期日", "下个星期一"),
    ],
)
def test_a_number_never_becomes_another(text, entry):
    assert look_up([entry], text) == Lookup(text)


def test_listed_homophones_are_kept_as_typed_and_never_guessed():
    names = ["林小舟", "林小周"]
    assert [look_up(names, name).value for name in names] == names
    found = look_up(names, "林小州")
    assert (found.value, found.listed) == ("林小州", False)
    assert {candidate.value for candidate in found.candidates} == set(names)
    assert found.candidates[0].score == found.candidates[1].score


def test_a_much_heavier_entry_wins_a_tie():
    entries = [Entry("林小舟", weight=1), Entry("林小周", weight=200, id="7")]
    assert look_up(entries, "林小州")[:3] == ("林小周", True, ("7",))


def test_an_alias_gives_its_value_and_is_corrected_too():
    entries = [Entry("上海", ("魔都", "东方巴黎"), id="21")]
    assert look_up(entries, "魔都") == Lookup("上海", True, ("21",))
    assert look_up(entries, "东方八黎").value == "上海"


def test_an_alias_of_two_values_is_not_guessed():
    found = look_up([Entry("朝阳区", ("朝阳",)), Entry("朝阳市", ("朝阳",))], "朝阳")
    assert not found.listed
    assert [candidate.value for candidate in found.candidates] == ["朝阳区", "朝阳市"]


def test_among_entries_with_one_key_the_one_typed_wins(any_size):
    entries = [
        Entry("好的", ("yes",)),
        Entry("Yes", id="1"),
        Entry("yes", id="2"),
        Entry("yes", id="3"),
    ]
    assert look_up(entries, "yes") == Lookup("yes", True, ("2", "3"))
    assert look_up(entries, "Yes") == Lookup("Yes", True, ("1",))


@pytest.mark.parametrize("rule", ["gated", "paper"])
def test_an_entry_that_is_not_fuzzy_matches_only_exactly(rule):
    entries = [Entry("青花瓷", ("青瓷",), fuzzy=False)]
    assert look_up(entries, "青瓷", rule=rule).value == "青花瓷"
    assert look_up(entries, "青花词", rule=rule) == Lookup("青花词")


def test_correction_can_be_turned_off():
    assert look_up(["青花瓷"], "青花词", rule="off") == Lookup("青花词")
    assert look_up(["青花瓷"], "青花词", fuzzy=False) == Lookup("青花词")
    assert Corrector({"song": ["青花瓷"]}).look_up("singer", "青花词") == Lookup("青花词")


@pytest.mark.parametrize("options", [{"rule": "fuzzy"}, {"p": 55}, {"m": 0}])
def test_impossible_options_are_refused(options):
    with pytest.raises(UsageError):
        Corrector({}, **options)


@pytest.mark.parametrize(
    ("text", "entry", "score"),
    [
        ("晚风吹", "晚风轻轻", 0.82),  # two characters in order
        ("轻华词", "青花瓷", 1.0),  # the same pinyin
        ("山川湖海日月星辰", "山川湖海日升云落", 0.625),  # 1 - 3/8, with five in order short of six
        ("2002年的雪", "二零零二年的雨", 0.86),
    ],
)
def test_the_papers_rule_takes_the_largest_similarity(text, entry, score):
    found = look_up([entry], text, rule="paper")
    assert (found.value, found.candidates[0].score) == (entry, score)


def test_the_papers_rule_obeys_m_and_p():
    assert look_up(["青花瓷"], "轻华路", rule="paper").value == "轻华路"  # 1 - 1.8/3
    assert look_up(["青花瓷"], "轻华路", rule="paper", m=1.0).value == "青花瓷"
    assert look_up(["青花瓷"], "轻华路", rule="paper", p=0.3).value == "青花瓷"


def test_the_papers_rule_breaks_ties_by_the_other_measures_then_by_order():
    assert look_up(["晚风轻轻吹", "晚风起"], "晚风来", rule="paper").value == "晚风起"
    assert look_up(["晚风停", "晚风起"], "晚风来", rule="paper").value == "晚风停"


@pytest.mark.parametrize("rule", ["gated", "paper"])
@given(text=st.text(st.characters() | st.sampled_from("嗯欧阳一两十万0.|\ud800"), max_size=12))
def test_any_text_gets_itself_or_an_entry_with_finite_scores(rule, text):
    entries = ["嗯嗯", "欧阳", "十万", "a|b", "0.5"]
    found = look_up(entries, text, rule=rule)
    assert found.value in entries if found.listed else found.value == text
    assert all(math.isfinite(c.score) and 0 <= c.score <= 1 for c in found.candidates)


@pytest.mark.parametrize("text", ["啊" * 500, "1" * 5000, "九" * 5000])
def test_a_very_long_value_is_left_alone(text):
    assert look_up(["啊啊啊", "11"], text) == Lookup(text)


def test_sixteen_threads_correct_as_one_does(titles):
    heard = [title[:-1] + (homophones(title[-1]) or title[-1])[0] for title in titles]
    expected = list(map(Corrector({"s": titles}).correct, "s" * len(heard), heard))
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(Corrector({"s": titles}).correct, "s" * len(heard), heard)) == expected
    assert sum(map(str.__eq__, expected, titles)) > 0.95 * len(titles)


def test_a_name_in_a_garbled_turn_is_corrected_more_readily(titles):
    corrector = Corrector({"song": titles})
    heard = [title[:-1] + "吧" for title in titles[:100] if len(title) < 4]
    plain, garbled = (
        {text for text in heard if corrector.look_up("song", text, garbled=on).corrected}
        for on in (False, True)
    )
    assert plain < garbled
