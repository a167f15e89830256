"""The form network, which every Chinese model shares: how a turn is put, whatever it is about.

For each token it gives the form of the request that the token is in, the token's role in that
request, and whether a later request starts there. Its model card is `silstm/forms/README.md`.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from silstm.model.features.vocabulary import character_rows
from silstm.model.graphs import Array, Arrays
from silstm.text.tokens import Tokens

SHIPPED = Path(__file__).parents[1] / "forms" / "forms.onnx"
# Beside its forms, an intent's single requests may have several clauses, or several things.
CLAUSES, THINGS = "clauses", "things"
MARKS = 3  # what follows a token: nothing, a pause or a question mark

_PAUSE, _QUESTION_MARK = re.compile("[，,。；;！!、]"), re.compile("[？?]")
_SURELY_NEW = 0.97  # half of 座椅加热 is a request for something else
_TOKENS_A_CALL = 1024


class Form(IntEnum):
    ORDER = 0  # 开窗; also polite questions, complaints, follow-ups and bare names
    STOP = 1  # 别放了
    STATE = 2  # 大灯关了吗, 怎么开窗
    NEGATED = 3  # 不要开窗
    REPORTED = 4  # 她让我开窗, 昨天我开窗了
    POSTPONED = 5  # 到家再开窗
    WITHDRAWN = 6  # 开窗算了不开了
    INQUIRY = 7  # any other question
    TALK = 8  # any other statement


class Role(IntEnum):
    PLAIN = 0
    ASIDE = 1  # 太热了 in 太热了把窗户打开
    LINK = 2  # words that only mark an exclusion or join things: 除了, 以外, 和, 都
    EXCLUDED = 3  # 台灯 in 除了台灯都关掉
    THING = 4  # the first token of one of several things that share a verb
    THING_GOES_ON = 5


# The forms that ask for nothing, whatever the domain.
INACTION = frozenset(Form) - {Form.ORDER, Form.INQUIRY, Form.TALK}
# Of a token's probabilities, those that can change a parse, and the least sum of them that does.
_MATTERS = np.array(
    [*(f not in (Form.ORDER, Form.INQUIRY) for f in Form), *(r > Role.ASIDE for r in Role), 1],
    np.float32,
)
_NOTABLE = 0.05


class Reading(NamedTuple):
    """Probabilities, with a row for each token."""

    forms: Array
    role_chances: Array
    cuts: Array

    def forms_of(self, places: Sequence[int]) -> list[float]:
        """Each form's probability, for the request that has these tokens."""
        chances: list[float] = (self.forms.take(places, 0).sum(0) / len(places)).tolist()
        return chances

    def roles(self) -> list[int]:
        """Each token's likeliest role. With no linking word, a further thing has to be sure."""
        roles: list[int] = self.role_chances.argmax(1).tolist()
        is_in_thing = False
        for place, role in enumerate(roles):
            if role >= Role.THING:
                is_new = not is_in_thing or self.role_chances[place, Role.THING] > _SURELY_NEW
                roles[place], is_in_thing = Role.THING if is_new else Role.THING_GOES_ON, True
            elif role == Role.LINK or self.cuts[place] > 0.5:
                is_in_thing = False
        return roles

    def certainty_of_roles(self) -> float:
        """That of the least sure token. One token taken for a link or a thing changes nothing."""
        chances = self.role_chances
        if chances.argmax(1).max() < Role.EXCLUDED:
            return 1 - float(chances[:, Role.EXCLUDED].max())
        plain, others = chances[:, : Role.LINK], chances[:, Role.LINK :]
        return float(np.maximum(plain.sum(1), others.max(1)).min())


def form_inputs(texts: Sequence[str], tokens: Sequence[Tokens]) -> Arrays:
    """For turns that all have the same number of tokens."""
    ids = character_rows("".join([turn.symbols for turn in tokens])).reshape(len(texts), -1)
    marks = np.zeros(ids.shape, np.int32)
    for row, (text, turn) in enumerate(zip(texts, tokens, strict=True)):
        if len(text) > len(turn.symbols):
            gaps = zip(turn.ends, [*turn.starts[1:], len(text)], strict=True)
            marks[row] = [start < end and _mark(text, start, end) for start, end in gaps]
    return {"ids": ids, "marks": marks}


def _mark(text: str, start: int, end: int) -> int:
    """A recogniser may end any turn with a full stop, so a last pause says nothing."""
    if _QUESTION_MARK.search(text, start, end):
        return 2
    return int(end < len(text) and bool(_PAUSE.search(text, start, end)))


def tokens_at(tokens: Tokens, places: Sequence[int]) -> Tokens:
    starts, ends = ([edges[n] for n in places] for edges in (tokens.starts, tokens.ends))
    return Tokens("".join([tokens.symbols[n] for n in places]), starts, ends)


def without_spans(tokens: Tokens, spans: Sequence[tuple[int, int]]) -> Tokens:
    """The tokens outside these stretches of the text."""
    inside = {place for span in spans for place in range(*tokens.covering(*span))}
    return tokens_at(tokens, [n for n in range(len(tokens.symbols)) if n not in inside])


class FormReader:
    def __init__(self) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        options.enable_mem_pattern = False  # it meets too many shapes to plan for
        self._run = onnxruntime.InferenceSession(SHIPPED, options, ["CPUExecutionProvider"]).run

    def __call__(
        self, texts: Sequence[str], tokens: Sequence[Tokens], in_full: Sequence[bool]
    ) -> list[Reading | None]:
        """Each turn's reading, or None where it is surely one plain order, as most turns are.

        An aside or an inquiry counts as plain too, unless the turn is read `in_full`.
        """
        by_length: defaultdict[int, dict[tuple[str, str], list[int]]] = defaultdict(dict)
        for place, turn in enumerate(tokens):
            repeats = by_length[len(turn.symbols)]
            repeats.setdefault((texts[place], turn.symbols), []).append(place)
        readings: list[Reading | None] = [None] * len(texts)
        for length, repeats in by_length.items():
            groups, size = list(repeats.values()), _TOKENS_A_CALL // length or 1
            for start in range(0, len(groups), size):
                call = groups[start : start + size]
                inputs = form_inputs([texts[n[0]] for n in call], [tokens[n[0]] for n in call])
                chances, is_plain = self._run(["chances", "is_plain"], inputs)
                for row, (is_bare, is_order) in enumerate(is_plain.tolist()):
                    if not is_bare:
                        matters = not is_order and (chances[row] @ _MATTERS).max() > _NOTABLE
                        for place in call[row]:
                            if matters or in_full[place]:
                                readings[place] = _reading(chances[row])
        return readings

    def forms_of(self, text: str, tokens: Tokens, start: int, end: int) -> list[float]:
        """Each form's probability in a stretch of the text. One with no tokens is an order."""
        places = range(*tokens.covering(start, end))
        (reading,) = self([text], [tokens], [True]) if places else (None,)
        return reading.forms_of(places) if reading else [float(f is Form.ORDER) for f in Form]


def _reading(chances: Array) -> Reading:
    return Reading(chances[:, : len(Form)], chances[:, len(Form) : -1], chances[:, -1])


@cache
def form_reader() -> FormReader:
    return FormReader()
