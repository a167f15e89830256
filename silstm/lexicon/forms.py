"""The forms in which a name is compared: its numbers in either notation, and its readings."""

import re
from collections.abc import Iterable
from itertools import islice

from silstm.text.normalise import match_key
from silstm.text.numerals import read_digits, read_integer, spell_digits, spell_integer
from silstm.text.pinyin import tables
from silstm.text.tokens import split_characters
from silstm.types import Entry

_MOST_POLYPHONES = 3
_LONGEST_QUANTITY = 8
_DIGITS = re.compile("[0-9]+")
_NUMERAL = re.compile("[零〇一幺二两三四五六七八九十][零〇一幺二两三四五六七八九十百千万]*")


def _in_digits(numeral: re.Match[str]) -> str:
    text = numeral[0]
    if (digits := read_digits(text)) is not None:
        return digits
    number = read_integer(text)
    return text if number is None else str(number)


def in_digits(key: str) -> str:
    """Chinese numerals as Arabic ones, so that every notation of a number is the same."""
    return _NUMERAL.sub(_in_digits, key)


def _spell(digits: str, longest_quantity: int) -> str:
    if len(digits) > longest_quantity or digits[0] == "0":
        return spell_digits(digits)
    return spell_integer(int(digits))


def spoken(key: str) -> str:
    """Arabic numerals as they are usually said: years and longer numbers digit by digit."""
    return _DIGITS.sub(lambda digits: _spell(digits[0], 3), key)


def spoken_forms(key: str) -> list[str]:
    """The usual way to say the name's numbers, then digit by digit and as quantities."""
    if not _DIGITS.search(key):
        return [key]
    by_digit = _DIGITS.sub(lambda digits: _spell(digits[0], 0), key)
    as_quantity = _DIGITS.sub(lambda digits: _spell(digits[0], _LONGEST_QUANTITY), key)
    return list(dict.fromkeys([spoken(key), by_digit, as_quantity]))


def readings(text: str) -> list[str]:
    """The default syllables, then those with one polyphone read the other way."""
    pinyin = tables()
    default = text.translate(pinyin.syllables)
    if pinyin.second.keys().isdisjoint(text):
        return [default]
    others = (
        default[:place] + pinyin.second[character] + default[place + 1 :]
        for place, character in enumerate(text)
        if character in pinyin.second
    )
    return [default, *islice(others, _MOST_POLYPHONES)]


def key_of(name: str) -> str:
    """The match key, or the name itself if it is all punctuation."""
    return match_key(name) or name


def patterns(entries: Iterable[Entry]) -> tuple[list[str], list[str]]:
    """The strings of symbols and of sounds that stand for the entries in a turn, with repeats."""
    to_sounds = tables().sounds
    exact, sounds = [], []
    for entry in entries:
        for name in (entry.value, *entry.aliases):
            symbols = split_characters(name).symbols
            if not symbols:
                continue
            exact.append(symbols)
            if entry.fuzzy and len(symbols) > 1:
                forms = spoken_forms(symbols)
                if "十" in symbols or "百" in symbols or "千" in symbols:
                    forms.append(in_digits(symbols))
                for form in forms:
                    if len(form) > 1:
                        sounds += [reading.translate(to_sounds) for reading in readings(form)]
    return exact, sounds
