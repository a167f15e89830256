"""Random sentences, by a walk through a template."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from random import Random
from typing import Any

from silstm.templates.expressions import AnyOrder, Choice, Expression, Group, Literal, Reference
from silstm.templates.lists import Range, Value, Values, Wildcard, number_words, value_text
from silstm.templates.merging import Block
from silstm.templates.spelling import is_chinese, spell
from silstm.text.mishearing import common_words
from silstm.text.numerals import spell_digits, spell_integer
from silstm.types import Span

ValueSource = Callable[[str, Random], str | None]

_SKIP_WORD_SHARE = 0.1  # enough to learn that they mean nothing
_DIGITS_SHARE = 0.5  # recognisers differ in which notation they write
_FRACTION_SHARE = 0.25  # people mostly say whole numbers
_MOST_DRAWS = 50  # of a list, for a value whose context the block allows
_FIRST_CHINESE = "\u2e80"
# jieba's part of speech for a list, guessed from its name. Any other list takes nouns.
_PARTS_OF_SPEECH = {
    "ns": re.compile("city|place|dest|origin|location|address|zone|地|城市", re.IGNORECASE),
    "nr": re.compile("contact|person|artist|singer|author|人|歌手", re.IGNORECASE),
}


@cache
def _words(part: str) -> list[str]:
    return [word for word, its in common_words().items() if its.part == part and len(word) > 1]


@cache
def _part_of_speech(name: str) -> str:
    return next((part for part, hint in _PARTS_OF_SPEECH.items() if hint.search(name)), "n")


class Walk:
    """Writes one sentence into `text` and `spans`, and what its slots mean into `values`."""

    def __init__(
        self, rng: Random, values: ValueSource | None, language: str, block: Block
    ) -> None:
        self._rng, self._values, self._language, self._block = rng, values, language, block
        self.values: dict[str, list[Any]] = {}
        self.text = ""
        self.spans: list[Span] = []
        self._after_space = self._after_name = False

    def sentence(self, expression: Expression, skip_words: Sequence[str]) -> None:
        rng = self._rng
        edges = ["", ""]
        if skip_words and rng.random() < _SKIP_WORD_SHARE:
            edges[rng.randrange(2)] = f" {rng.choice(skip_words)} "
        self._write(edges[0])
        self._visit(expression, needs_words=True)
        self._write(edges[1])

    def _write(self, piece: str, is_name: bool = False) -> int:
        """Add a piece and return its start. Spaces are kept only between spaced words."""
        words = piece.strip()
        if not words:
            self._after_space |= bool(piece)
            return len(self.text)
        is_spaced = self._after_space or piece[0].isspace()
        joint = self.text[-1:] + words[0]
        is_spaced |= (is_name or self._after_name) and joint.isalpha()  # a name is whole words
        if is_spaced and self.text and max(joint) < _FIRST_CHINESE:
            self.text += " "
        self.text += words
        self._after_space, self._after_name = piece[-1].isspace(), is_name
        return len(self.text) - len(words)

    def _visit(self, expression: Expression, needs_words: bool = False) -> None:
        """`needs_words` keeps a template of optional parts alone from giving an empty sentence."""
        rng = self._rng
        if isinstance(expression, Literal):
            self._write(expression.text)
        elif isinstance(expression, Reference):
            self._fill(expression)
        elif isinstance(expression, Group):
            items, needed = expression.items, None
            if needs_words and expression.may_be_empty:
                needed = rng.choice([item for item in items if item.size])
            if isinstance(expression, Choice):
                items = [needed or rng.choice(items)]
            elif isinstance(expression, AnyOrder):
                items = rng.sample(items, len(items))
            for item in items:
                self._visit(item, item is needed)

    def _fill(self, reference: Reference) -> None:
        source, out = reference.source, None
        if isinstance(source, Values):
            drawn = (self._rng.choice(source.values) for _ in range(_MOST_DRAWS))
            forms, out, _ = next(filter(self._allows, drawn), source.values[0])
            text = self._rng.choice(forms)
        elif isinstance(source, Range):
            text, number = self._number(source)
            out = source.value_of(number)
        else:
            given = self._values(source.name, self._rng) if self._values else None
            if given and spell(given):
                text = given.strip()
            else:
                text = self._invent(source.name, isinstance(source, Wildcard))
        start = self._write(text, is_name=not isinstance(source, Values | Range))
        if reference.slot is not None:
            # A number's span keeps its words: resolving them is not correcting them.
            value = text if out is None or isinstance(source, Range) else value_text(out)
            self.spans.append(Span(reference.slot, start, len(self.text), value, request=0))
            self.values.setdefault(reference.slot, []).append(text if out is None else out)

    def _allows(self, value: Value) -> bool:
        requires, excludes = self._block.requires, self._block.excludes
        return not any(
            (key in requires and its not in (requires[key].values or [its]))
            or (key in excludes and its in excludes[key].values)
            for key, its in value.context.items()
        )

    def _number(self, source: Range) -> tuple[str, Fraction]:
        rng = self._rng
        whole, decimal = rng.choice(source.wholes), ""
        if source.parts > 1 and 0 <= whole < source.wholes[-1] and rng.random() < _FRACTION_SHARE:
            decimal = str(rng.randrange(1, source.parts) * 10 // source.parts)
        return self._spell(source, whole, decimal), Fraction(f"{whole}.{decimal or 0}")

    def _spell(self, source: Range, whole: int, decimal: str) -> str:
        rng = self._rng
        if not source.words or (source.digits and rng.random() < _DIGITS_SHARE):
            return f"{whole}.{decimal}" if decimal else str(whole)
        if not is_chinese(self._language):
            return rng.choice(number_words(whole, self._language) or [str(whole)])
        spelt = spell_integer(whole)
        if decimal:
            return f"{spelt}点{spell_digits(decimal)}"
        if spelt[0] == "二" and spelt[1:2] != "十":
            return rng.choice("二两") + spelt[1:]
        return spelt

    def _invent(self, name: str, is_wildcard: bool) -> str:
        rng = self._rng
        if not is_chinese(self._language):
            syllables = range(rng.randint(2, 4))
            return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in syllables)
        part = _part_of_speech(name)
        parts = [part]
        if is_wildcard and part == "n":
            parts = rng.choice([["n"], ["n"], ["v", "n"], ["n", "n"], ["n", "v", "n"]])
        return "".join(rng.choice(_words(part)) for part in parts)
