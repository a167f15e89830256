"""The forms in which a name is compared: its keys, its readings and its patterns in a turn."""

from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple
from zlib import crc32

from silstm.lexicon.numbers import has_number, in_digits, spoken_forms
from silstm.lexicon.short_names import is_credited, titles, without_rank
from silstm.text.normalise import name_key
from silstm.text.pinyin import split_fuzzily, tables
from silstm.text.tokens import name_symbols
from silstm.types import Entry

# Names outside these lengths are only matched exactly, which also bounds the cost of a lookup.
FUZZY_LENGTHS = range(2, 65)
_MOST_POLYPHONES = 3
SHORT = "\v"  # starts the key of a short name, which so never equals a full name's


class Patterns(NamedTuple):
    """The strings of symbols and of sounds that stand for entries in a turn, with repeats."""

    exact: list[str]
    sounds: list[str]


def key_of(name: str) -> str:
    """The match key, or the name itself if it is all punctuation."""
    return name_key(name) or name


def hash_of(key: str) -> int:
    return crc32(key.encode(errors="replace"))


def names_of(entry: Entry) -> tuple[str, ...]:
    return (entry.value, *entry.aliases)


def notations(key: str) -> list[str]:
    """The key, then the same name with its numbers written in other ways."""
    if not has_number(key):
        return [key]
    return list(dict.fromkeys([key, in_digits(key), *spoken_forms(key)]))


def titles_of(entry: Entry) -> list[str]:
    """What is left of a name such as "01. 林小舟 - 晚风.mp3" when someone asks for it."""
    return titles(entry.value) if entry.fuzzy else []


def keys_of(entry: Entry) -> set[str]:
    """The keys of its names in every notation, and those of its short names."""
    own = [key_of(name) for name in names_of(entry)]
    keys = {key for name in own for key in notations(name)}
    if entry.fuzzy:
        short = filter(None, [*map(name_key, titles_of(entry)), *map(without_rank, own)])
        keys.update([SHORT + key for name in short for key in notations(name)])
    return keys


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


@cache
def _halves() -> tuple[dict[int, int], ...]:
    """Tables from a syllable to its fuzzy initial and to its fuzzy final."""
    split = {ord(code): split_fuzzily(letters) for code, letters in tables().spellings.items()}
    halves = sorted({half for pair in split.values() for half in pair})
    return tuple(
        {code: 0xF000 + halves.index(pair[side]) for code, pair in split.items()} for side in (0, 1)
    )


def profiles(key: str) -> list[str]:
    """Each way to say a name, as "characters|syllables|initials|finals".

    The edit distance between two profiles is the sum of four: a homophone costs 1, a fuzzy sound
    2, a syllable with the right initial or final 3, and any other edit 4. So one call to a library
    ranks entries by both spelling and sound.
    """
    if len(key) not in FUZZY_LENGTHS:
        return []
    initials, finals = _halves()
    return [
        f"{form}|{syllables}|{syllables.translate(initials)}|{syllables.translate(finals)}"
        for form in spoken_forms(key)
        for syllables in readings(form)
    ]


def patterns(entries: Iterable[Entry]) -> Patterns:
    to_sounds = tables().sounds
    exact, sounds = found = Patterns([], [])
    for entry in entries:
        title = titles_of(entry)[-1:]
        # A performer marked as a title would be tagged as one.
        for name in (*names_of(entry), *([] if title and is_credited(entry.value) else title)):
            symbols = name_symbols(name)
            if not symbols:
                continue
            exact.append(symbols)
            if symbols[-1] == "1" and (followed := name_symbols(name + "的")[:-1]) != symbols:
                exact.append(followed)  # a last 1 is read as 一 when a word follows it
            if entry.fuzzy and len(symbols) > 1:
                forms = spoken_forms(symbols)
                # A digit sounds as its numeral does, but 30 does not sound as 三十.
                if "十" in symbols or "百" in symbols or "千" in symbols:
                    forms.append(in_digits(symbols))
                for form in forms:
                    if len(form) > 1:
                        sounds += [reading.translate(to_sounds) for reading in readings(form)]
    return found
