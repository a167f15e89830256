"""The word lists of `words.toml`, and a turn cut into their phrases."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from silstm.text.pinyin import tables
from silstm.text.tokens import Tokens, split_characters

PAUSE = ","  # stands between symbols for any punctuation; no token has this symbol
UNKNOWN = "unknown"
_DONE_ALREADY = ("{}过了", "{}完了", "已经{}了")
_LONGEST = 8  # tokens in a phrase


class Phrase(NamedTuple):
    kind: str
    symbols: str
    end: int  # in the caller's text
    ends_clause: bool


@cache
def word_lists(section: str) -> dict[str, frozenset[str]]:
    """Each list of a section, with its phrases as token symbols."""
    lists = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))[section]
    return {
        kind: frozenset(split_characters(phrase).symbols for phrase in phrases.split())
        for kind, phrases in lists.items()
    }


def clauses(text: str, tokens: Tokens) -> list[range]:
    """The runs of tokens between punctuation marks. Recognisers put spaces anywhere."""
    count = len(tokens.symbols)
    cuts = [n for n in range(1, count) if text[tokens.ends[n - 1] : tokens.starts[n]].strip()]
    return list(map(range, [0, *cuts], [*cuts, count]))


def is_asked(text: str) -> bool:
    return text.rstrip(" !！。").endswith(("?", "？"))


def segment(text: str, *, by_sound: bool = False) -> list[Phrase]:
    """Cut a turn into the longest phrases of yes and no. Any other token is UNKNOWN."""
    tokens = split_characters(text)
    phrases = []
    for clause in clauses(text, tokens):
        first = clause.start
        while first < clause.stop:
            ahead = tokens.symbols[first : min(first + _LONGEST, clause.stop)]
            kind, symbols = _longest(ahead, by_sound)
            first += len(symbols)
            phrases.append(Phrase(kind, symbols, tokens.ends[first - 1], first == clause.stop))
    return phrases


def _longest(ahead: str, by_sound: bool) -> tuple[str, str]:
    for length in range(len(ahead), 0, -1):
        heard = ahead[:length]
        kind = _kinds().get(heard)
        if by_sound and not kind:
            kind = _kinds_by_sound().get(heard.translate(tables().syllables))
        if kind:
            return kind, heard
    return UNKNOWN, ahead[0]


@cache
def _kinds() -> dict[str, str]:
    lists = word_lists("confirmation")
    # A yes that is thrown back is a no: 打什么打, 好啥好.
    consents = lists["affirm"] | lists["yes"] | lists["action"]
    scornful = {f"{word}{what}{word}": "no" for word in consents for what in ("什么", "啥")}
    done = {form.format(verb): "no" for verb in lists["action"] for form in _DONE_ALREADY}
    return scornful | done | {phrase: kind for kind, found in lists.items() for phrase in found}


@cache
def _kinds_by_sound() -> dict[str, str]:
    """One syllable is too little to go by, bar 不. A no wins over a yes of the same sound."""
    lists = word_lists("confirmation")
    return {
        phrase.translate(tables().syllables): kind
        for kind in ("yes", "affirm", "hedge", "stop", "negator", "no")
        for phrase in lists[kind]
        # 不赖 is a yes, but what merely sounds like it, such as 不来, is likelier a no.
        if (len(phrase) > 1 or phrase == "不") and not (kind == "yes" and phrase[0] == "不")
    }
