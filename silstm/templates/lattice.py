"""A turn as a lattice: its characters, and every stretch that a list or a skip word covers."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, Generic, NamedTuple, TypeVar

from ahocorasick_rs import AhoCorasick

from silstm.lexicon import Lexicon
from silstm.lexicon.forms import readings
from silstm.templates.expressions import Reference
from silstm.templates.lists import OpenList, Range, Source, Values
from silstm.templates.spelling import is_chinese, spell, spell_tokens
from silstm.templates.templates import Templates
from silstm.text.function_words import DOUBTFUL_FILLERS, FILLERS
from silstm.text.mishearing import may_stand_for, sounds_of
from silstm.text.pinyin import tables
from silstm.text.tokens import Tokens
from silstm.values.finding import inner_unit, number_readings, percentage

T = TypeVar("T")

MOST_STEPS = 50_000  # for one turn; an ordinary one takes about a hundred
_STEPS_TO_READ_A_NUMBER = 10


class OverworkedError(Exception):
    """A turn has used up its steps."""


class Edge(NamedTuple):
    end: int
    value: Any = None  # a list's `out`, or a range's number
    homophones: int = 0
    meant: str = ""  # the template's own characters, where they differ from the turn's
    unit: str = ""  # a character inside a number that the template has after it: 二十二度半
    context: Mapping[str, Any] = {}


class Filled(NamedTuple):
    """A stretch of the turn that a list took. With no reference, it is skipped or misheard."""

    reference: Reference | None
    start: int
    edge: Edge


class Lattice:
    """Positions count the characters of `key`."""

    def __init__(self, text: str, tokens: Tokens, key: str) -> None:
        self.text, self.tokens, self.key = text, tokens, key
        self.characters = list(key)  # at each position, the one heard and its homophones
        self.edges: dict[Source, dict[int, list[Edge]]] = {}  # by their start
        self.skips: dict[int, list[tuple[int, bool]]] = {}  # each end, and whether it is doubtful
        self.covered = 0  # a bit for each position under an edge or a skip
        self.is_near = False
        self.steps = MOST_STEPS
        self.positions: Sequence[int] = range(len(key) + 1)  # of each token, then of the end
        if len(key) != len(tokens.symbols):
            self.positions = [0, *accumulate(map(len, spell_tokens(text, tokens)))]
        self.cuts = set(self.positions)  # where a wildcard may start or end

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OverworkedError

    def add(self, source: Source, start: int, edge: Edge) -> None:
        self.spend(1)
        self.edges.setdefault(source, {}).setdefault(start, []).append(edge)
        self.covered |= (1 << edge.end) - (1 << start)

    def add_skip(self, start: int, end: int, is_doubtful: bool) -> None:
        if start in self.cuts and end in self.cuts:
            self.skips.setdefault(start, []).append((end, is_doubtful))
            self.covered |= (1 << end) - (1 << start)

    def text_span(self, start: int, end: int) -> tuple[int, int]:
        first, last = bisect_right(self.positions, start) - 1, bisect_left(self.positions, end)
        return self.tokens.starts[first], self.tokens.ends[last - 1]

    def position(self, offset: int) -> int:
        """Of an offset in the text, which may lie inside a spaced word such as 50%."""
        token = bisect_right(self.tokens.ends, offset)
        before = (
            self.text[self.tokens.starts[token] : offset] if token < len(self.tokens.ends) else ""
        )
        return self.positions[token] + (len(spell(before)) if before else 0)


class _Phrases(Generic[T]):
    def __init__(self, pairs: Iterable[tuple[str, T]]) -> None:
        table: dict[str, list[T]] = {}
        for phrase, item in pairs:
            if phrase:
                table.setdefault(phrase, []).append(item)
        self._items = list(table.values())
        self._find = AhoCorasick(list(table), store_patterns=False).find_matches_as_indexes

    def find(self, text: str) -> list[tuple[T, int, int]]:
        found = self._find(text, True)
        return [(item, start, end) for number, start, end in found for item in self._items[number]]


class _Form(NamedTuple):
    key: str
    source: Source
    value: Any
    context: Mapping[str, Any] = {}


def _sound_patterns(text: str) -> set[str]:
    return {reading.translate(tables().sounds) for reading in readings(text)}


class LatticeBuilder:
    def __init__(self, templates: Templates) -> None:
        self._templates, language = templates, templates.language
        self._open = {s.name: s for s in templates.sources if isinstance(s, OpenList)}
        self._forms: list[_Form] = []
        for source in templates.sources:
            if isinstance(source, Values):
                self._forms += [
                    _Form(spell(form), source, form if out is None else out, context)
                    for forms, out, context in source.values
                    for form in forms
                ]
            elif isinstance(source, Range) and not is_chinese(language):
                spelt = source.spelt(language)
                self._forms += [_Form(spell(f), source, source.value_of(n)) for f, n in spelt]
        self._values = _Phrases((form.key, form) for form in self._forms)
        self._skip_words = _Phrases((spell(word), False) for word in templates.skip_words)

    @cached_property
    def _fillers(self) -> _Phrases[bool]:
        words = dict.fromkeys(DOUBTFUL_FILLERS, True)
        words |= dict.fromkeys([*FILLERS, *self._templates.skip_words], False)
        return _Phrases((spell(word), is_doubtful) for word, is_doubtful in words.items())

    @cached_property
    def _values_by_sound(self) -> _Phrases[_Form]:
        return _Phrases((sound, f) for f in self._forms for sound in _sound_patterns(f.key))

    @cached_property
    def _characters_by_sound(self) -> dict[str, set[str]]:
        by_sound: dict[str, set[str]] = {}
        for character in {c for t in self._templates.templates for c in t.expression.characters}:
            for sound in sounds_of(character):
                by_sound.setdefault(sound, set()).add(character)
        return by_sound

    def homophones(self, heard: str) -> str:
        """A character, then those of the templates that it may stand for."""
        alike = {c for sound in sounds_of(heard) for c in self._characters_by_sound.get(sound, ())}
        return heard + "".join(sorted(c for c in alike - {heard} if may_stand_for(heard, c)))

    def fill(self, lattice: Lattice, lexicon: Lexicon, wanted: Collection[Source]) -> None:
        """Add the skips, and the edges of the wanted lists."""
        key, skipped = lattice.key, self._fillers if lattice.is_near else self._skip_words
        for is_doubtful, start, end in skipped.find(key):
            lattice.add_skip(start, end, is_doubtful)
        if not wanted:
            return
        for form, start, end in self._values.find(key):
            if form.source in wanted:
                lattice.add(form.source, start, Edge(end, form.value, context=form.context))
        if lattice.is_near:
            self._add_values_by_sound(lattice, wanted)
        if ranges := [source for source in wanted if isinstance(source, Range)]:
            _add_numbers(lattice, ranges)
        if any(source in wanted for source in self._open.values()):
            for name, exact, first, last in lexicon.matches(lattice.tokens.symbols):
                if name in self._open and (exact or lattice.is_near):
                    edge = Edge(lattice.positions[last], None, 1 - exact)
                    lattice.add(self._open[name], lattice.positions[first], edge)

    def _add_values_by_sound(self, lattice: Lattice, wanted: Collection[Source]) -> None:
        alike: dict[tuple[Source, int, int], list[Edge]] = {}
        for sounds in _sound_patterns(lattice.key):
            for (key, source, value, context), start, end in self._values_by_sound.find(sounds):
                pairs = [p for p in zip(lattice.key[start:end], key, strict=True) if p[0] != p[1]]
                if source in wanted and all(may_stand_for(*pair) for pair in pairs):
                    edge = Edge(end, value, len(pairs), key, context=context)
                    alike.setdefault((source, start, end), []).append(edge)
        for (source, start, _), edges in alike.items():
            # Between values that sound the same there is no guessing.
            if all(edge.homophones and edge.value == edges[0].value for edge in edges):
                lattice.add(
                    source, start, min(edges, key=lambda edge: (edge.homophones, edge.meant))
                )


def _add_numbers(lattice: Lattice, ranges: list[Range]) -> None:
    """Each stretch that reads as a number, since 周三十点 holds 十 as well as 三十."""
    offset = lattice.tokens.starts[0]
    text = lattice.text[offset : lattice.tokens.ends[-1]]
    for first, last, resolved in number_readings(text):
        lattice.spend(_STEPS_TO_READ_A_NUMBER + len(ranges))
        start, end = lattice.position(offset + first), lattice.position(offset + last)
        said, unit = text[first:last], inner_unit(text[first:last], resolved)
        if not unit:  # a wildcard must not take the 一百 of 一百二十, and leave a number in range
            lattice.cuts.difference_update(range(start + 1, end))
        if end - start > 1 and lattice.is_near:  # nor is the 八 of 一百八 a 吧
            lattice.characters[end - 1] = lattice.key[end - 1]
        share = percentage(text, first, last)
        number = Fraction(str(resolved.value if share is None else share))
        for source in ranges:
            is_allowed = source.digits if said[-1].isdigit() else source.words
            if is_allowed and (share is None or source.is_percentage) and source.holds(number):
                lattice.add(source, start, Edge(end, source.value_of(number), unit=unit))
