"""Whether one text may be a mishearing of another that sounds alike, and how likely that is."""

import re
import sys
from functools import cache
from typing import NamedTuple

from silstm.text.function_words import NEGATIONS
from silstm.text.numerals import NUMERALS
from silstm.text.pinyin import package_folder, tables

_NUMERALS = NUMERALS + "0123456789"
# The words that jieba counts 30 times or more. A rarer one is seldom said, or anything's name.
_COMMON_WORD = re.compile(r"^(\S{1,4}) ([3-9]\d|\d{3,}) (\w+)", re.MULTILINE)
_LONGEST_WORD = 4
# How many characters must be heard right for even odds that a homophone is a mishearing.
_IN_NO_WORD = 0.25  # 打凯 can hardly be anything but 打开
_IN_A_WORD = 2.0  # 停滞 alone is not 停止, but 及时五分钟 is 计时五分钟
_AS_COMMON = 0.25  # of another word's count: 卖 beside 买, but not 埋


class Word(NamedTuple):
    uses: int
    part: str  # of speech, in jieba's letters


@cache
def common_words() -> dict[str, Word]:
    found = _COMMON_WORD.finditer((package_folder("jieba") / "dict.txt").read_text("utf-8"))
    return {word[1]: Word(int(word[2]), sys.intern(word[3])) for word in found}


def part_of_speech(word: str) -> str | None:
    return common_words()[word].part if word in common_words() else None


def is_action(word: str) -> bool:
    """Whether it is a verb or an adjective, which is how Chinese says what to do: 关, 高."""
    return part_of_speech(word) in ("v", "a")


def _syllables(character: str) -> set[str]:
    default = character.translate(tables().syllables)
    return {default, tables().second.get(character, default)}


def sounds_of(character: str) -> set[str]:
    """Toneless, with zh/z, n/l and the like merged."""
    return {syllable.translate(tables().sounds) for syllable in _syllables(character)}


def may_stand_for(heard: str, meant: str) -> bool:
    """Of two characters that sound alike. A negation is never its homophone, nor 十 四."""
    if heard in _NUMERALS and meant in _NUMERALS:
        return _syllables(heard) == _syllables(meant)
    return heard == meant or heard not in NEGATIONS


def probability_of_mishearing(heard: str, meant: str, agreeing: int) -> float:
    """That `meant` was said, where `agreeing` characters confirm it and the rest sound alike."""
    probability = 1.0
    for place, (ours, theirs) in enumerate(zip(heard, meant, strict=True)):
        if ours == theirs or (ours in _NUMERALS and theirs in _NUMERALS):
            continue
        is_in_word, is_in_meant_word = _in_a_word(heard, place), _in_a_word(meant, place)
        if is_in_word and _syllables(ours).isdisjoint(_syllables(theirs)):
            return 0.0  # another word with another sound: 智能 is not 制冷
        if _are_rival_actions(ours, theirs) and is_in_word >= is_in_meant_word:
            return 0.0  # another action, and no word is the worse for it: 卖 is not 买, nor 凉 亮
        doubt = _IN_A_WORD if is_in_word else _IN_NO_WORD
        probability = min(probability, agreeing / (agreeing + doubt))
    return probability


def _are_rival_actions(heard: str, meant: str) -> bool:
    """Speakers tell two actions apart by their tones, so one of the same tone is a misspelling."""
    if not (is_action(heard) and is_action(meant)):
        return False
    is_common = common_words()[heard].uses >= _AS_COMMON * common_words()[meant].uses
    return is_common and heard.translate(tables().tones) != meant.translate(tables().tones)


def _in_a_word(text: str, place: int) -> bool:
    """Whether a character makes a common word with its neighbours."""
    return any(
        text[start : start + length] in common_words()
        for length in range(2, _LONGEST_WORD + 1)
        for start in range(max(place - length + 1, 0), min(place, len(text) - length) + 1)
    )
