"""A choice by its place in the list: 第二个, 倒数第二个, 二号, 最后一个, 中间的."""

import re

from silstm.runtime.dialog.answers.words import word_lists
from silstm.text.numerals import read_integer
from silstm.text.tokens import split_characters

_NUMBER = "[0-9]{1,3}|[一二两三四五六七八九十百]{1,4}"
_COUNTER = "(?:条[路线道]|[个种套]方案|[个位条项首家名行种款只张间班趟])"
_LABEL = "第|选项|序号|编号|方案|路线|线路"
_ORDINAL = re.compile(f"(倒数第?|从?[后下]往[前上]数?第|最后第)?(?:{_LABEL})?({_NUMBER})")
_RUN = re.compile("最?([前后])[面边]?([2-9两三四五六七八九])")  # 前两个
# A recogniser's spellings of 第, and of the numbers after it.
_MISHEARD = re.compile("[第地弟低滴的帝递][一二三四五六七八九衣依医儿而耳尔山伞是事寺舞午无]")
_RESPELT = str.maketrans(
    "地弟低滴的帝递衣依医儿而耳尔山伞是事寺舞午无", "第第第第第第第一一一二二二二三三四四四五五五"
)
_SIDE = re.compile("最?([左右前后上下])[边面头侧]")
_OPPOSITES = str.maketrans("左右前后上下", "右左后前下上")
_ENGLISH = split_characters("first second third fourth fifth sixth seventh eighth ninth").symbols

# An ordinal that cannot be anything else, even in the middle of other words.
PLAIN_ORDINAL = re.compile(f"(?:倒数)?第(?:{_NUMBER}){_COUNTER}|最后一{_COUNTER}")


def sides(said: str) -> tuple[str, str]:
    """左 and its opposite for 左边. Both are empty for a place that is no side."""
    side = found[1] if (found := _SIDE.fullmatch(said)) else ""
    return side, side.translate(_OPPOSITES)


def at_place(said: str, count: int, excluded: set[int]) -> set[int] | None:
    """The choices at a place, which are none if it is out of range. None if it names no place."""
    if _MISHEARD.fullmatch(said[:2]) and re.fullmatch("[个各格歌哥课条首]", said[2:]):
        said = said[:2].translate(_RESPELT)
    bare = re.sub(f"{_COUNTER}$", "", said)
    if len(said) == 1 and said in _ENGLISH:
        return {_ENGLISH.index(said)} & set(range(count))
    if ordinal := _ORDINAL.fullmatch(bare.removesuffix("号")):
        number = read_integer(ordinal[2]) or 0
        is_amount = bare != said and bare == ordinal[2]  # 两个 is how many, not which
        if is_amount:
            return set()
        return {count - number if ordinal[1] else number - 1} & set(range(count))
    if run := _RUN.fullmatch(bare):
        size = read_integer(run[2]) or 0
        return set(range(count)[:size] if run[1] == "前" else range(count)[-size:])
    places = {
        "first": {0},
        "last": {count - 1},
        "middle": {(count - 1) // 2, count // 2} if count > 2 else set(),
        "other": set(range(count)) - excluded,
    }
    words = word_lists("place")
    return next((places[kind] for kind in places if not words[kind].isdisjoint({said, bare})), None)
