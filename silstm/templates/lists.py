"""What a `{list}` can stand for. Each is compared by identity."""

import json
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from silstm.templates.document import Fields, Item, as_fields, as_text

MOST_NUMBERS = 1_000_001
_MOST_SPELT_NUMBERS = 1001  # in a language other than Chinese, each is spelt out in advance
_PARTS = {"": 1, "halves": 2, "tenths": 10}


class Value(NamedTuple):
    forms: tuple[str, ...]  # the ways to say it
    out: Any  # a JSON value; None stands for the form
    context: dict[str, Any]


@dataclass(eq=False)
class Values:
    name: str
    values: list[Value]


@dataclass(eq=False)
class Wildcard:
    name: str


@dataclass(eq=False)
class OpenList:
    """The thesaurus of this name."""

    name: str


@dataclass(eq=False)
class Range:
    name: str
    wholes: range
    parts: int = 1  # 2 allows halves, and 10 tenths
    multiplier: int | Fraction = 1
    digits: bool = True
    words: bool = True

    def holds(self, number: int | Fraction) -> bool:
        whole, rest = divmod(number, 1)
        return whole in self.wholes and self.parts % rest.denominator == 0

    @property
    def is_percentage(self) -> bool:
        """A temperature may end at 100 too, but then it has fractions."""
        return self.wholes[0] in (0, 1) and self.wholes[-1] == 100 and self.parts == 1

    def value_of(self, number: int | Fraction) -> int | float:
        value = number * self.multiplier
        return int(value) if value.denominator == 1 else float(value)

    def spelt(self, language: str) -> list[tuple[str, int]]:
        """Its whole numbers in the words of a language other than Chinese."""
        numbers = self.wholes[: _MOST_SPELT_NUMBERS if self.words else 0]
        return [(words, n) for n in numbers for words in number_words(n, language)]


Source = Values | Wildcard | OpenList | Range


@cache
def _speller(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    family = language.replace("_", "-").partition("-")[0].lower()
    known = family in RbnfEngine.get_supported_languages()
    return RbnfEngine.for_language(family) if known else None


@cache
def number_words(number: int, language: str) -> tuple[str, ...]:
    speller = _speller(language)
    forms = speller.format_number(number).text_by_ruleset.values() if speller else ()
    return tuple(dict.fromkeys(forms))


def is_set(fields: Fields, key: str, default: bool) -> bool:
    text = as_text(fields.field(key), f"`{key}`")
    if text.lower() not in ("", "true", "yes", "on", "false", "no", "off"):
        raise text.error(f"`{key}` is {text!r:.40}; write true or false")
    return text.lower() in ("true", "yes", "on") if text else default


def _number(fields: Fields, key: str, default: str = "") -> Fraction:
    text = as_text(fields.field(key), f"`{key}`")
    try:
        return Fraction(str(float(text or default)))
    except ValueError:
        raise text.error(f"a range's `{key}` must be a number, not {text!r:.40}") from None


def read_range(name: str, item: Any) -> Range:
    fields = as_fields(item, "`range`, which holds `from` and `to`,")
    fields.refuse_misspelt("from", "to", "step", "multiplier", "fractions", "digits", "words")
    bounds = _number(fields, "from"), _number(fields, "to"), _number(fields, "step", "1")
    if any(bound.denominator != 1 for bound in bounds):
        raise fields.error("`from`, `to` and `step` are whole numbers; add `fractions: halves`")
    fractions = as_text(fields.field("fractions"), "`fractions`")
    if fractions not in _PARTS:
        raise fractions.error(f"`fractions` is {fractions!r:.40}; write halves or tenths")
    digits, words = is_set(fields, "digits", True), is_set(fields, "words", True)
    if not (digits or words):
        raise fields.error("a range needs `digits` or `words`")
    wholes = whole_numbers(int(bounds[0]), int(bounds[1]), int(bounds[2]), fields)
    return Range(name, wholes, _PARTS[fractions], _number(fields, "multiplier", "1"), digits, words)


def whole_numbers(first: int, last: int, step: int, place: Item) -> range:
    if step < 1 or last < first:
        raise place.error("a range must go up, by a step of at least 1")
    if (last - first) // step >= MOST_NUMBERS or max(-first, last) >= 10**12:
        raise place.error("a range holds at most a million numbers, of 12 digits; use a wildcard")
    return range(first, last + 1, step)


def value_text(value: Any) -> str:
    """A JSON value as a slot's `value`, which is always text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
