import re

from silstm.text.function_words import FILLERS, NEGATORS, any_of
from silstm.text.tokens import split_characters


def test_a_pattern_takes_the_longest_word():
    assert re.findall(any_of(NEGATORS), "不需要开窗也别关门") == ["不需要", "别"]


def test_a_pattern_matches_latin_words_among_symbols():
    assert re.sub(any_of(FILLERS), "", split_characters("Please 开窗").symbols) == "开窗"
