"""Labelled turns drawn from the patterns in `patterns/`.

Each key of those files holds patterns, separated by spaces. In a pattern:

    {name}   one of that key's patterns, or a text of that list     (a|b|)  one of these
    *3       at its end: drawn three times as often                 _       nothing
    ，       a pause, which a recogniser may or may not write       @form:  a request starts
    «…»      an aside       <…>  linking words       […]  an excluded value
    ‹…›      one of several things that share a verb
"""

import random
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from silstm.model.forms import Form, Role
from silstm.text.function_words import NEGATIONS, any_of
from silstm.text.tokens import Tokens, split_characters

PATTERNS = Path(__file__).parent / "patterns"

_CHOICE, _NAME = re.compile(r"\(([^()]*)\)"), re.compile(r"\{(\w+)\}")
_MARKUP = re.compile(r"(@[a-z+]+:|[«»<>\[\]‹›])")
_ROLES = {"«": Role.ASIDE, "<": Role.LINK, "[": Role.EXCLUDED, "‹": Role.THING}
_PUNCTUATED = 0.3
_NOISE = 0.01  # for each character
_HAN, _NEGATION = re.compile("[一-鿿]"), re.compile(any_of(NEGATIONS))


class LabelledTurn(NamedTuple):
    text: str
    tokens: Tokens
    forms: list[int]  # for each token, a bit for each form that would be right
    roles: list[int]
    cuts: list[bool]


class Grammar:
    def __init__(self, lists: Mapping[str, Sequence[str]], rng: random.Random) -> None:
        """`lists` hold plain texts, for the names that no file defines."""
        self._rng, self._choices = rng, dict(lists)
        for path in sorted(PATTERNS.glob("*.toml")):
            for name, patterns in tomllib.loads(path.read_text("utf-8")).items():
                weighted = (pattern.partition("*") for pattern in patterns.split())
                self._choices[name] = [
                    pattern.strip("_")
                    for pattern, _, times in weighted
                    for _ in range(int(times or 1))
                ]

    def draw(self) -> LabelledTurn:
        marked = self._expanded("turn")
        rng = self._rng
        if rng.random() > _PUNCTUATED:
            marked = marked.replace("，", "")
        # Real speech has stray words and pauses, and a recogniser gets characters wrong.
        for place in rng.sample(range(len(marked)), int(rng.random() + _NOISE * len(marked))):
            if _HAN.match(marked, place) and not _NEGATION.match(marked, place):
                noise = self._expanded("noise")
                marked = marked[:place] + noise.replace("~", marked[place]) + marked[place + 1 :]
        return labelled(marked)

    def _expanded(self, name: str) -> str:
        choice = self._rng.choice
        pattern = choice(self._choices[name])
        while "(" in pattern:
            pattern = _CHOICE.sub(lambda found: choice(found[1].split("|")), pattern)
        return _NAME.sub(lambda found: self._expanded(found[1]), pattern)


def labelled(marked: str) -> LabelledTurn:
    """A turn from its text with the markup."""
    text, forms, role = "", 0, Role.PLAIN
    labels: list[tuple[int, Role, int, int]] = []  # for each character
    request = stretch = 0
    for piece in _MARKUP.split(marked):
        if piece.startswith("@"):
            forms = sum(1 << Form[name] for name in piece[1:-1].upper().split("+"))
            request += 1
        elif _MARKUP.fullmatch(piece):
            role, stretch = _ROLES.get(piece, Role.PLAIN), stretch + 1
        else:
            text += piece
            labels += [(forms, role, request, stretch)] * len(piece)
    turn = LabelledTurn(text, split_characters(text), [], [], [])
    before = None
    for start in turn.tokens.starts:
        forms, role, request, _ = label = labels[start]
        turn.forms.append(forms)
        turn.roles.append(Role.THING_GOES_ON if role is Role.THING and label == before else role)
        turn.cuts.append(before is not None and request != before[2])
        before = label
    return turn
