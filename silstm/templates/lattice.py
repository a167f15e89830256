"""A turn as a lattice: its characters, and every stretch that a list or a skip word covers."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Generic, NamedTuple, TypeVar

from ahocorasick_rs import AhoCorasick

from silstm.lexicon import Lexicon
from silstm.lexicon.matching import Match
from silstm.templates.lists import OpenList, Range, Source, Values
from silstm.templates.numbers import find_numbers
from silstm.templates.sounds import IS_DOUBTFUL, Homophones, count_homophones, sound_patterns
from silstm.templates.spelling import has_words, is_chinese, spell, spell_out, spell_tokens
from silstm.templates.templates import Templates
from silstm.text.tokens import Tokens

T = TypeVar("T")
Meaning = str | int | Fraction | None


MOST_STEPS = 50_000  # for one turn; an ordinary one takes about a hundred
_STEPS_TO_READ_A_NUMBER = 10


class OverworkedError(Exception):
    """A turn has used up its steps."""


class Edge(NamedTuple):
    end: int
    meaning: Meaning = None  # a list's `out`, or a range's number
    homophones: int = 0


class Lattice:
    """Positions count the characters of `key`."""

    def __init__(self, text: str, tokens: Tokens, key: str) -> None:
        self.text, self.tokens, self.key = text, tokens, key
        self.characters = list(key)  # at each position, the one heard and its homophones
        self.edges: dict[Source, dict[int, list[Edge]]] = {}  # by their start
        self.skips: dict[int, list[tuple[int, bool]]] = {}  # each end, and whether it is doubtful
        self.listed: Sequence[Match] = ()
        self.covered = 0  # a bit for each position under an edge or a skip
        self.is_near = False
        self.steps = MOST_STEPS
        self.positions: Sequence[int] = range(len(key) + 1)  # of each token, then of the end
        if has_words(tokens.symbols):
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

    def token_span(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that a stretch touches."""
        return bisect_right(self.positions, start) - 1, bisect_left(self.positions, end)

    def text_span(self, start: int, end: int) -> tuple[int, int]:
        first, last = self.token_span(start, end)
        return self.tokens.starts[first], self.tokens.ends[last - 1]

    def is_spaced(self, position: int) -> bool:
        token = bisect_left(self.positions, position)
        return self.tokens.ends[token - 1] < self.tokens.starts[token]


class _Phrases(Generic[T]):
    def __init__(self, pairs: Iterable[tuple[str, T]]) -> None:
        table: dict[str, dict[T, None]] = {}
        for phrase, item in pairs:
            if phrase:
                table.setdefault(phrase, {})[item] = None
        self._items = list(table.values())
        self._find = AhoCorasick(list(table), store_patterns=False).find_matches_as_indexes

    def find(self, text: str) -> list[tuple[T, int, int]]:
        found = self._find(text, True)
        return [(item, start, end) for number, start, end in found for item in self._items[number]]


class LatticeBuilder:
    def __init__(self, templates: Templates) -> None:
        self._templates = templates
        expressions = [template.expression for template in templates.templates]
        sources = dict.fromkeys(r.source for each in expressions for r in each.references)
        self._open = {source.name: source for source in sources if isinstance(source, OpenList)}
        self._forms: list[tuple[str, Source, Meaning]] = []
        for source in sources:
            if isinstance(source, Values):
                self._forms += [(spell(f), source, v.out) for v in source.values for f in v.forms]
            elif isinstance(source, Range) and not is_chinese(templates.language):
                self._forms += [(spell(f), source, n) for f, n in source.spelt(templates.language)]
        self._values = _Phrases((form, (source, out)) for form, source, out in self._forms)
        self._skip_words = _Phrases((spell(word), False) for word in templates.skip_words)

    @cached_property
    def _fillers(self) -> _Phrases[bool]:
        words = IS_DOUBTFUL | dict.fromkeys(self._templates.skip_words, False)
        return _Phrases((spell(word), is_doubtful) for word, is_doubtful in words.items())

    @cached_property
    def _values_by_sound(self) -> _Phrases[tuple[str, Source, Meaning]]:
        return _Phrases((sound, form) for form in self._forms for sound in sound_patterns(form[0]))

    @cached_property
    def homophones(self) -> Homophones:
        return Homophones({c for t in self._templates.templates for c in t.expression.characters})

    def fill(self, lattice: Lattice, lexicon: Lexicon, wanted: Collection[Source]) -> None:
        """Add the skips, and the edges of the wanted lists."""
        key, skipped = lattice.key, self._fillers if lattice.is_near else self._skip_words
        for is_doubtful, start, end in skipped.find(key):
            lattice.add_skip(start, end, is_doubtful)
        if not wanted:
            return
        if lattice.is_near:
            self._add_values_by_sound(lattice, wanted)
        else:
            for (source, meaning), start, end in self._values.find(key):
                if source in wanted:
                    lattice.add(source, start, Edge(end, meaning))
        self._add_numbers(lattice, wanted)
        if any(source in wanted for source in self._open.values()):
            self._add_names(lattice, lexicon)

    def _add_values_by_sound(self, lattice: Lattice, wanted: Collection[Source]) -> None:
        find = self._values_by_sound.find
        found = dict.fromkeys(
            each for sounds in sound_patterns(lattice.key) for each in find(sounds)
        )
        alike: dict[tuple[Source, int, int], list[Edge]] = {}
        for (form, source, meaning), start, end in found:
            count = count_homophones(lattice.key[start:end], form)
            if source in wanted and count is not None:
                edge = Edge(end, form if meaning is None and count else meaning, count)
                alike.setdefault((source, start, end), []).append(edge)
        for (source, start, _), edges in alike.items():
            # Between values that sound the same there is no guessing, but the one heard stands.
            best = min(edges, key=lambda edge: edge.homophones)
            if not best.homophones or len({edge.meaning for edge in edges}) == 1:
                lattice.add(source, start, best)

    def _add_numbers(self, lattice: Lattice, wanted: Collection[Source]) -> None:
        ranges = [source for source in wanted if isinstance(source, Range)]
        if not ranges:
            return
        spelt = spell_out(lattice.text, lattice.tokens)
        for start, end, value in find_numbers(spelt, lattice.is_spaced):
            lattice.spend(_STEPS_TO_READ_A_NUMBER + len(ranges))
            # A wildcard must not take the 一百 of 一百二十, and leave a number that is in range.
            inner = range(start + 1, end)
            lattice.cuts.difference_update([p for p in inner if not lattice.is_spaced(p)])
            if inner and lattice.is_near:  # nor is the 八 of 一百八 a 吧
                lattice.characters[end - 1] = lattice.key[end - 1]
            in_digits = lattice.text[lattice.text_span(start, end)[1] - 1].isdigit()
            for source in ranges:
                if (source.digits if in_digits else source.words) and source.holds(value):
                    lattice.add(source, start, Edge(end, value))

    def _add_names(self, lattice: Lattice, lexicon: Lexicon) -> None:
        lattice.listed = lexicon.matches(lattice.tokens.symbols)
        positions = lattice.positions
        for name, exact, start, end in lattice.listed:
            if name in self._open and (exact or lattice.is_near):
                lattice.add(
                    self._open[name], positions[start], Edge(positions[end], None, 1 - exact)
                )
