"""Which choices a name, or a part of one, may stand for."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from silstm.runtime.dialog.answers.words import PAUSE, word_lists
from silstm.text.numerals import read_digits, read_integer
from silstm.text.pinyin import tables
from silstm.text.tokens import split_characters

_NUMERAL = re.compile("[零〇幺一二两三四五六七八九十百千]+")
_SURNAME = re.compile("姓(.{1,2})|[老小](.)|(.)(?:先生|女士|小姐|总|老师|经理|师傅|医生)")
_ENDING = re.compile(
    "(?:尾号|尾数|结尾|末尾|[最后末]+[0-9]?位|最后)[是为]?([0-9]+)|(.+?)(?:结尾|尾号|尾)"
)
_OPENING = re.compile("(?:开头|前[0-9]位)[是为]?([0-9]+)|(.+?)(?:开头|打头)")
_CHARACTER_IN_WORD = re.compile("(?!.*(?:不[是要对]|除了))(.{2,}?)(?:的那个|那个|的)(.)")
_AVOIDED = re.compile("(?:不走|不上|躲避|避开|避免)..")
_BETWEEN_PARTS = re.compile("(?:的|那个|那家|那首|那边|唱)+")

Alike = Callable[[str, str], bool]  # compares two characters


def _with_digits(symbols: str) -> str:
    """八八六六 as 8866 and 二十六 as 26, so that both notations compare equal."""

    def written(numeral: re.Match[str]) -> str:
        return read_digits(numeral[0]) or str(read_integer(numeral[0]) or numeral[0])

    return _NUMERAL.sub(written, symbols)


def _readings(character: str) -> str:
    return character.translate(tables().syllables) + tables().second.get(character, "")


@lru_cache(maxsize=8192)
def _sounds(character: str) -> frozenset[str]:
    return frozenset(_readings(character).translate(tables().sounds))


def _same_syllable(one: str, other: str) -> bool:
    return not set(_readings(one)).isdisjoint(_readings(other))


def _similar_syllable(one: str, other: str) -> bool:
    if one.isdigit() and other.isdigit():
        return one == other
    return not _sounds(one).isdisjoint(_sounds(other))


# From the strictest: a looser one is tried only if no stricter one finds a choice.
LIKENESSES: tuple[Alike, ...] = (str.__eq__, _same_syllable, _similar_syllable)


class Names:
    """Each method takes token symbols, and gives the places of the choices that fit."""

    def __init__(self, choices: Sequence[str]) -> None:
        self._names = [_with_digits(split_characters(choice).symbols) for choice in choices]
        self._sounds = frozenset().union(*map(_sounds, {*"".join(self._names)}))

    def whole(self, said: str, alike: Alike) -> set[int]:
        said = _with_digits(said)
        if not self._has_sounds_of(said):
            return set()
        return self._where(lambda name: _equal(said, name, alike))

    def described(self, said: str, alike: Alike) -> set[int]:
        """姓周, 尾号八八六六, 138开头, 周末的周, 木子李."""
        if said.removeprefix("姓") in word_lists("spelling")["surnames"]:
            return self._where(lambda name: said[-1] in name)
        if spelt := _CHARACTER_IN_WORD.fullmatch(said):
            meant = [c for c in spelt[1] if _same_syllable(c, spelt[2])]
            return self._where(lambda name: any(c in name for c in meant))
        said = _with_digits(said)
        if part := _group(_ENDING, said):
            return self._where(lambda name: _ends(_number_or_name(part, name), part, alike))
        if part := _group(_OPENING, said):
            return self._where(lambda name: _begins(_number_or_name(part, name), part, alike))
        # 小周 may be a surname, but only if it is not a part of a name as it stands.
        if (part := _group(_SURNAME, said)) and not self.containing(said, alike):
            return self._where(lambda name: _begins(name, part, alike))
        return set()

    def containing(self, said: str, alike: Alike) -> set[int]:
        """浦东, or several parts, as in 周杰伦的晴天."""
        parts = [part for part in _BETWEEN_PARTS.split(_with_digits(said)) if part]
        if not parts or (alike is not str.__eq__ and min(map(len, parts)) < 2):
            return set()
        if not self._has_sounds_of("".join(parts)):
            return set()
        return self._where(
            lambda name: all(_contains(_offered(name, said), part, alike) for part in parts)
        )

    def abbreviated(self, said: str, alike: Alike) -> set[int]:
        """浙大 for 浙江大学. A number is never abbreviated."""
        pieces = re.findall("[0-9]+|.", _with_digits(said))
        if len(pieces) < (2 if alike is str.__eq__ else 4):  # a few sounds are in any long name
            return set()
        if not self._has_sounds_of("".join(pieces)):
            return set()
        return self._where(
            lambda name: _in_order(pieces, re.findall("[0-9]+|.", _offered(name, said)), alike)
        )

    def _has_sounds_of(self, said: str) -> bool:
        """What every likeness needs. It spares most turns a search of each name."""
        return not any(map(self._sounds.isdisjoint, map(_sounds, said)))

    def _where(self, fits: Callable[[str], bool]) -> set[int]:
        return {n for n, name in enumerate(self._names) if fits(name)}


def _group(pattern: re.Pattern[str], said: str) -> str:
    match = pattern.fullmatch(said)
    return "".join(match.groups("")) if match else ""


def _offered(name: str, said: str) -> str:
    """A name without what it avoids, since 走高速 does not ask for 不走高速."""
    return name if _AVOIDED.search(said) else _AVOIDED.sub(PAUSE, name)


def _number_or_name(part: str, name: str) -> str:
    """The digits of 林小舟 13800008866 (手机) if the part is digits."""
    return re.sub("[^0-9]", "", name) if part.isdigit() else name


def _equal(one: str, other: str, alike: Alike) -> bool:
    return len(one) == len(other) and all(map(alike, one, other))


def _begins(name: str, part: str, alike: Alike) -> bool:
    return _equal(name[: len(part)], part, alike)


def _ends(name: str, part: str, alike: Alike) -> bool:
    return _equal(name[-len(part) :], part, alike)


def _contains(name: str, part: str, alike: Alike) -> bool:
    if part.isdigit() and len(part) > 2:
        return part in name
    # 2号线 is no part of 12号线.
    return any(
        _equal(name[start:end], part, alike)
        and not (part[0].isdigit() and name[:start][-1:].isdigit())
        and not (part[-1].isdigit() and name[end : end + 1].isdigit())
        for start, end in enumerate(range(len(part), len(name) + 1))
    )


def _in_order(pieces: Sequence[str], name: Sequence[str], alike: Alike) -> bool:
    remaining = iter(name)
    return all(any(_equal(piece, other, alike) for other in remaining) for piece in pieces)
