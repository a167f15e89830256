"""A turn as a row of words of known kinds, and patterns over those kinds."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from silstm.text import function_words
from silstm.text.clauses import split_clauses
from silstm.text.function_words import symbols_of
from silstm.text.tokens import split_characters

PAUSE = ","  # stands between symbols for any punctuation; no token has this symbol
_A_NOT_A = "(?P<repeated>[^不])[不没](?P=repeated)"  # 打不打 asks, whatever the verb


class Words(NamedTuple):
    kinds: str  # a character for each word and each pause, which `pattern` matches
    ends: list[int]  # where each ends in the caller's text


@cache
def word_lists(section: str) -> dict[str, frozenset[str]]:
    """Each list of a section of `words.toml`, as token symbols."""
    lists = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))[section]
    return {kind: symbols_of(words.split()) for kind, words in lists.items()}


@cache
def vocabulary() -> dict[str, str]:
    """Each word's kind. `words.toml` overrides the general lists."""
    general = {
        "hesitation": function_words.HESITATIONS,
        "particle": function_words.PARTICLES,
        "question": function_words.QUESTION_PARTICLES + function_words.QUESTION_WORDS,
        "courtesy": function_words.COURTESIES,
        "negator": function_words.NEGATORS,
        "me": function_words.SPEAKER_PRONOUNS,
    }
    lists = [(kind, symbols_of(words)) for kind, words in general.items()]
    lists += word_lists("confirmation").items()
    return {word: kind for kind, words in lists for word in words}


def split_words(text: str) -> Words:
    """Take the longest word at each place. A pause ends each clause, the last one too."""
    kinds, ends = "", []
    for clause in split_clauses(text, split_characters(text)):
        for word in _any_word().finditer(clause.symbols):
            unlisted = "question" if word["repeated"] else "unknown"
            kinds += _codes()[vocabulary().get(word[0], unlisted)]
            ends.append(clause.ends[word.end() - 1])
        kinds += _codes()["pause"]
        ends.append(clause.ends[-1])
    return Words(kinds, ends)


@cache
def pattern(source: str) -> re.Pattern[str]:
    """A regular expression in which the name of a kind stands for one word of that kind."""
    coded = re.sub("[a-z_]+", lambda name: _codes()[name[0]], source)
    return re.compile(coded, re.VERBOSE)


@cache
def _codes() -> dict[str, str]:
    kinds = sorted({"pause", "unknown", *vocabulary().values()})
    return {kind: chr(0xE000 + n) for n, kind in enumerate(kinds)}  # private-use characters


@cache
def _any_word() -> re.Pattern[str]:
    long = sorted((word for word in vocabulary() if len(word) > 2), key=len, reverse=True)
    short = sorted((word for word in vocabulary() if len(word) <= 2), key=len, reverse=True)
    return re.compile("|".join([*long, _A_NOT_A, *short, "."]))
