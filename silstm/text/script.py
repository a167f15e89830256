"""Traditional characters to simplified ones.

OpenCC assumes that its input is traditional, and so rewrites simplified names such as 乾安县.
"""

import re
from functools import cache
from typing import Any

# OpenCC converts these, but simplified text uses them too, mostly in names of people and places.
_IN_BOTH_SCRIPTS = frozenset(
    "乾吒夥徵拚捱摺於榘菸薹袷醣麴濛氾昇陞甯蘋釐剋瞭藉鉅逕迺脩祕蒐谿筦劄阪祇硃甦邨堃犇喆淼龢仝"
    "絜扞椀澂叚菉耑勠噁鎔塚洩"
)
# 乾 is 干 where it means "dry". In a name it is read qián, and is the same in both scripts.
_DRY = "(?<=[餅烘曬吹風擦肉豆果筍魚])乾|乾(?=[杯淨燥洗脆爹媽鍋果旱枯糧貨拌濕])"
_CONVERTIBLE = re.compile(f"(?:(?!乾)[\u4e00-\u9fff]|{_DRY})+")


@cache
def _converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


@cache
def simplified_character(character: str) -> str:
    """OpenCC's usual form, whatever the word. It serves for matching, and not for showing."""
    simplified: str = _converter().convert(character)
    return simplified if len(simplified) == 1 else character


def _is_everyday(character: str) -> bool:
    return bool(character.encode("gb2312", "ignore"))


@cache
def _script(character: str) -> int:
    """1 for the traditional form of an everyday character, -1 for one that is only simplified."""
    if not "\u4e00" <= character <= "\u9fff" or character in _IN_BOTH_SCRIPTS:
        return 0
    simplified = simplified_character(character)
    if simplified != character:
        return int(_is_everyday(simplified))  # 倫 is traditional, and 鮀 is merely rare
    return -int(_is_everyday(character) and not character.encode("big5", "ignore"))


def _convert(run: re.Match[str]) -> str:
    converted: str = _converter().convert(run[0])
    # A rare character's simplified form is in few fonts, and in no map or address book.
    return "".join(
        new if "\u4e00" <= new <= "\u9fff" else old
        for old, new in zip(run[0], converted, strict=False)
    )


def simplify(text: str) -> str:
    """Traditional text in simplified characters. Text that is mostly simplified is not changed."""
    scripts = [*map(_script, text)]
    return _CONVERTIBLE.sub(_convert, text) if 1 in scripts and sum(scripts) >= 0 else text
