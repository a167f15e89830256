from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from silstm.text.normalise import fold, match_key, tidy
from silstm.text.tokens import split_characters, split_words

any_text = st.text(st.characters(), max_size=40)


def pieces(text, split):
    tokens = split(text)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


@given(any_text)
def test_folding_keeps_every_offset(text):
    assert len(fold(text)) == len(text)


@pytest.mark.parametrize("split", [split_characters, split_words])
@given(text=any_text)
def test_tokens_are_in_order_and_have_one_symbol_each(split, text):
    symbols, starts, ends = astuple(split(text))
    assert len(symbols) == len(starts) == len(ends)
    edges = [edge for span in zip(starts, ends, strict=True) for edge in span]
    assert edges == sorted(edges)
    assert "\n" not in symbols
    symbols.encode()


def test_a_latin_word_is_one_token_and_marks_are_passed_over():
    assert pieces("嗯…放 Let's Go！🚗26.5度", split_characters) == [
        "嗯", "放", "Let's", "Go", "2", "6", ".", "5", "度",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("fly to St. Louis, now!", "fly to St. Louis now"),
        ("play queen. ", "play queen"),
        ("play queen...", "play queen"),
        ("wake me at 9 a.m.", "wake me at 9 a.m."),
        ("is it 3.5?!", "is it 3.5"),
        ("rock , then jazz", "rock , then jazz"),
    ],
)
def test_punctuation_stuck_to_a_spaced_word_is_passed_over(text, words):
    assert pieces(text, split_words) == words.split()


@pytest.mark.parametrize(
    ("one", "other"),
    [("ＢＬＵＥ ＭＯＯＮ", "Blue Moon"), ("人民廣場", "人民广场"), ("Beyonce\u0301", "BEYONCÉ")],
)
def test_two_spellings_of_a_name_share_a_key(one, other):
    assert match_key(one) == match_key(other)
    assert split_characters(one).symbols == split_characters(other).symbols


@pytest.mark.parametrize(("one", "other"), [("C++", "C#"), ("26.5", "265"), ("-5", "5")])
def test_symbols_that_mean_something_stay_in_the_key(one, other):
    assert match_key(one) != match_key(other)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("人民 廣場", "人民广场"),
        ("Let It Go", "Let It Go"),
        ("Ａ３出口", "A3出口"),
        ("乾隆，酒店", "乾隆酒店"),
    ],
)
def test_a_value_is_tidied_but_not_folded(text, value):
    assert tidy(text) == value


@pytest.mark.parametrize(
    "text", ["下1首", "暂停1下", "关 1 下空调", "声音大１点", "来1曲", "1直往前", "二十1个"]
)
def test_a_lone_1_in_a_word_is_read_as_the_numeral(text):
    spelt = text.replace("1", "一").replace("１", "一")
    assert split_characters(text) == split_characters(spelt + " ")


@pytest.mark.parametrize(
    "text", ["东庆路1号", "t1航站楼", "21个", "2.1米", "-1的", "1 3 1 的电话", "音量1", "1:30起"]
)
def test_any_other_1_stays_a_digit(text):
    assert "一" not in split_characters(text).symbols
