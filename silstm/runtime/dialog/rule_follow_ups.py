"""Follow-ups under rules: a turn may leave out of a template whatever the last request said.

After 打开客厅的灯, 关了吧 is `关了{area}的灯` less the area and 灯, and 卧室的呢 is
`打开{area}的灯` less 打开 and 灯. A session keeps no text, so the last request's words are those
of its templates.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

from silstm.lexicon import Lexicon
from silstm.lexicon.forms import key_of
from silstm.runtime.dialog.state import PastRequest
from silstm.templates import RuleMatch, Rules, RuleSlot, Template
from silstm.templates.context import Context
from silstm.templates.expressions import AnyOrder, Choice, Expression, Group, Literal, Reference
from silstm.templates.lattice import Edge, Filled, Lattice, OverworkedError
from silstm.templates.lists import OpenList, Range, Values, Wildcard
from silstm.templates.match import PRONOUNS, Parse, match_of, parse_of
from silstm.templates.ranking import best_parses, kinds_by_intent, least
from silstm.templates.spelling import spell
from silstm.text.function_words import (
    DOUBTFUL_FILLERS,
    FILLERS,
    LISTENER_PRONOUNS,
    NEGATIONS,
    SPEAKER_PRONOUNS,
    any_of,
)
from silstm.text.mishearing import is_action, part_of_speech
from silstm.text.tokens import Tokens

_LONGEST = 24  # tokens; a longer turn leaves nothing out, and the work grows with the length
_LONGEST_INVENTED = 2  # characters: one word
# How sure a reading is that nothing rivals. One that guesses a word or a name is never sure (0.9).
_RECALLED, _GUESSED = 0.95, 0.75

_FILLER = any_of(FILLERS, DOUBTFUL_FILLERS)
_I_MEAN = "我(?:说的|要的|指的)?是说?"
_REPAIR = re.compile(
    f"{_FILLER}*(?:(?:不对|不,|[说搞弄]?错了)+(?:{_I_MEAN}|应该是|是)?|不是.*?(?:{_I_MEAN}|而?是)|我是说|我说的是)"
)
_SUBSTITUTION = re.compile("呢|也(?:是|一样|要)?|还有|[换改][成为到]")
_AGAIN = re.compile("再|还要")
_PRONOUN = re.compile(any_of(PRONOUNS))
# The words that a follow-up adds to what it keeps of a template.
_FRAME = re.compile(
    f"(?=({_SUBSTITUTION.pattern}|{_AGAIN.pattern}|{_PRONOUN.pattern}|{_FILLER}|给我|[把将的了都]))"
)
_has_person = re.compile(any_of(SPEAKER_PRONOUNS, LISTENER_PRONOUNS)).search


def sounds_like_follow_up(match: RuleMatch, text: str, tokens: Tokens) -> bool:
    """Whether a wildcard may have taken the words that tie a turn to the last: 台灯也打开."""
    ends = [slot.end for slot in match.slots if slot.is_wild and slot.end < tokens.ends[-1]]
    return any(text[end - 1] == "也" or _REPAIR.match(tokens.symbols) for end in ends)


class _Reading(NamedTuple):
    """A way through a part of a template."""

    wildcards: int = 0
    gaps: int = 0  # runs of the template's words that the turn leaves out
    invented: str = ""  # the characters of those that the last request did not have
    skipped: int = 0  # characters of the turn
    recalled: int = 0  # characters left out that it did have
    in_gap: bool = False
    said: str = ""  # the template's words in the turn
    stretches: tuple[Filled, ...] = ()
    carried: tuple[tuple[str, RuleSlot], ...] = ()

    def cost(self) -> tuple[int, ...]:
        left_out = self.recalled + len(self.carried)
        return self.wildcards, len(self.invented), self.gaps, self.skipped, left_out


_Readings = dict[int, _Reading]  # the best, by the position reached


def _keep(readings: _Readings, position: int, reading: _Reading) -> None:
    if position not in readings or reading.cost() < readings[position].cost():
        readings[position] = reading


class _Memory:
    """The last request's values and words."""

    def __init__(self, last: PastRequest, templates: Sequence[Template], context: Context) -> None:
        self.intent, self.arguments, self._context = last.intent, last.arguments, context
        self._values: dict[tuple[Reference, bool], tuple[str, RuleSlot] | None] = {}
        self._templates = [template for template in templates if template.intent == last.intent]

    @cached_property
    def words(self) -> set[str]:
        """The characters of the templates that best explain its arguments."""
        own = least(list(filter(self._may_have_matched, self._templates)), self._unexplained)
        return {character for template in own for character in template.expression.characters}

    def value(self, reference: Reference, intent: str) -> tuple[str, RuleSlot] | None:
        """What it has for a slot of this intent, with its text."""
        key = reference, intent == self.intent
        if key not in self._values:
            self._values[key] = self._value(*key)
        return self._values[key]

    def _value(self, reference: Reference, is_same_intent: bool) -> tuple[str, RuleSlot] | None:
        source, name = reference.source, reference.slot or ""
        if (value := self.arguments.get(name)) is None:
            return None
        slot, text = RuleSlot(name, 0, 0, value), str(value)
        if isinstance(source, Values):
            own = [v for v in source.values if value == v.out or (not v.out and value in v.forms)]
            return (text, slot._replace(context=own[0].context)) if own else None
        if isinstance(source, OpenList):
            thesaurus = self._context.lexicon.thesauri.get(source.name)
            is_listed = thesaurus is not None and thesaurus.named(key_of(text))
            return (text, slot._replace(thesaurus=source.name)) if is_listed else None
        if isinstance(source, Range):  # another action's number is another quantity
            is_number = is_same_intent and isinstance(value, int | float) and source.multiplier
            is_held = is_number and source.holds(Fraction(str(float(value))) / source.multiplier)
            return (text, slot) if is_held else None
        return text, slot

    def _may_have_matched(self, template: Template) -> bool:
        block = template.block
        if any(self.arguments.get(name, value) != value for name, value in block.slots.items()):
            return False
        found = [v for r in template.expression.references if (v := self.value(r, self.intent))]
        said = {key: value for _, slot in found for key, value in slot.context.items()}
        return bool(self._context.fit(block, said, (text for text, s in found if s.thesaurus)))

    def _unexplained(self, template: Template) -> int:
        block, references = template.block, template.expression.references
        given = {*block.slots, *(requirement.slot for requirement in block.requires.values())}
        given.update(r.slot for r in references if self.value(r, self.intent))
        return len(self.arguments.keys() - given) + len(block.slots.keys() - self.arguments.keys())


class _Reader:
    """Reads one turn against templates.

    A follow-up may put its topic first, as 副驾也打开 does for `打开{position}车窗`. So the turn is
    read as a ring, from each place where a topic may end. Positions past its length go round again.
    """

    def __init__(self, lattice: Lattice, memory: _Memory, takes_wildcards: bool) -> None:
        self._lattice, self._memory, self._takes_wildcards = lattice, memory, takes_wildcards
        self._length, self._end, self._intent = len(lattice.key), 0, ""
        self._framed = {p for s, ends in lattice.skips.items() for p in range(s, max(ends)[0])}
        # Characters that are a name, a number or a frame say nothing about the action.
        self._idle = set(self._framed)
        self._cuts = {0} | {place for place, c in enumerate(lattice.key) if c == "也"}
        for source, by_start in lattice.edges.items():
            for start, edge in ((s, edge) for s, edges in by_start.items() for edge in edges):
                if not isinstance(source, Values):
                    self._idle.update(range(start, edge.end))
                if self._idle.issuperset(range(start)):
                    self._cuts.add(edge.end % self._length)

    def read(self, template: Template) -> _Reading | None:
        if not self._may_fit(template):
            return None
        found, self._intent = [], template.intent
        for cut in sorted(self._cuts):
            self._end = cut + self._length
            reached = self._through(template.expression, self._skip({cut: _Reading()}), True)
            found += [reached[self._end]] if self._end in reached else []
        return min(found, key=_Reading.cost, default=None)

    def _may_fit(self, template: Template) -> bool:
        """A quick test: it has a place for each character, and a value for each required list."""
        expression, lattice = template.expression, self._lattice
        own = {place for place, c in enumerate(lattice.key) if c in expression.characters}
        if template.intent != self._memory.intent and own <= self._idle:
            return False
        filled, room = set(), own | self._framed
        for reference in expression.references:
            for start in range(self._length):
                for edge in self._edges(reference, start):
                    room.update(range(start, edge.end))
                    filled.add(reference.source)
            if self._memory.value(reference, template.intent):
                filled.add(reference.source)
        return len(room) == self._length and all(
            any(isinstance(feature, str) or feature in filled for feature in clause)
            for clause in expression.clauses
        )

    def _through(self, expression: Expression, before: _Readings, may_omit: bool) -> _Readings:
        if not before:
            return before
        if isinstance(expression, Literal):
            for character in expression.key:
                before = self._character(character, before, may_omit)
            return before
        if isinstance(expression, Reference):
            return self._slot(expression, before)
        assert isinstance(expression, Group)
        orders: Sequence[Sequence[Expression]] = [expression.items]
        if isinstance(expression, Choice):
            orders = [[item] for item in expression.items]
            may_omit &= not expression.may_be_empty  # 关 is not what is left of `[开关]`
        elif isinstance(expression, AnyOrder):
            orders = list(permutations(expression.items))
        after: _Readings = {}
        for items in orders:
            reached = before
            for item in items:
                reached = self._through(item, reached, may_omit)
            for position, reading in reached.items():
                _keep(after, position, reading)
        return after

    def _character(self, character: str, before: _Readings, may_omit: bool) -> _Readings:
        self._lattice.spend(len(before))
        after: _Readings = {}
        for position, reading in before.items():
            place = position % self._length
            if position < self._end and self._lattice.key[place] == character:
                said = reading.said + ("" if place in self._idle else character)
                _keep(after, position + 1, reading._replace(said=said, in_gap=False))
        after = self._skip(after)
        is_recalled = character in self._memory.words
        for position, reading in before.items() if may_omit else ():
            if is_recalled:
                reading = reading._replace(recalled=reading.recalled + 1)
            elif len(reading.invented) < _LONGEST_INVENTED and character not in NEGATIONS:
                reading = reading._replace(invented=reading.invented + character)
            else:
                continue
            _keep(
                after,
                position,
                reading._replace(gaps=reading.gaps + (not reading.in_gap), in_gap=True),
            )
        return after

    def _slot(self, reference: Reference, before: _Readings) -> _Readings:
        after: _Readings = {}
        carried = self._memory.value(reference, self._intent)
        is_wild = isinstance(reference.source, Wildcard)
        for position, reading in before.items():
            place = position % self._length
            for edge in self._edges(reference, place):
                if (end := position + edge.end - place) <= self._end:
                    stretches = (*reading.stretches, Filled(reference, place, edge))
                    wildcards = reading.wildcards + is_wild
                    _keep(after, end, reading._replace(stretches=stretches, wildcards=wildcards))
            if carried:
                _keep(after, position, reading._replace(carried=(*reading.carried, carried)))
        return self._skip(after)

    def _edges(self, reference: Reference, start: int) -> Sequence[Edge]:
        lattice = self._lattice
        if not isinstance(reference.source, Wildcard):
            return lattice.edges.get(reference.source, {}).get(start, ())
        if not self._takes_wildcards or start in lattice.skips:
            return ()
        # It runs to the next word of the frame. 你呢 is talk.
        end = min((place for place in lattice.skips if place > start), default=self._length)
        return () if _has_person(lattice.key, start, end) else [Edge(end)]

    def _skip(self, readings: _Readings) -> _Readings:
        for position in range(min(readings, default=self._end), self._end):
            place = position % self._length
            for end, _ in self._lattice.skips.get(place, ()) if position in readings else ():
                skipped = readings[position].skipped + end - place
                if position + end - place <= self._end:
                    _keep(
                        readings,
                        position + end - place,
                        readings[position]._replace(skipped=skipped),
                    )
        return readings


class _Candidate(NamedTuple):
    reading: _Reading
    parse: Parse
    carried: dict[str, Any]
    lost: int  # the last request's arguments for which it has no place


def follow_up(
    rules: Rules,
    text: str,
    tokens: Tokens,
    lexicon: Lexicon,
    last: PastRequest,
    among: Sequence[str] | None,
    defaults: Mapping[str, Any] | None,
) -> RuleMatch | None:
    """The rule that a turn stands for after the request `last`, if one is likelier than not."""
    if last.intent not in rules.templates.slots or not 0 < len(tokens.symbols) <= _LONGEST:
        return None
    lattice = Lattice(text, tokens, key := spell(text, tokens))
    if repair := _REPAIR.match(key):
        lattice.add_skip(0, repair.end(), False)
    for word in _FRAME.finditer(key):
        lattice.add_skip(*word.span(1), False)
    is_framed = bool(repair or _SUBSTITUTION.search(key))
    context = Context(lexicon, rules.templates.kinds, defaults or {})
    try:
        templates = [
            template
            for template in rules.with_room_for(lattice, lexicon)
            if among is None or template.intent in among
        ]
        if not templates:
            return None
        memory = _Memory(last, rules.templates.templates, context)
        reader = _Reader(lattice, memory, is_framed and not _PRONOUN.search(key))
        candidates = list(_candidates(templates, reader, lattice, memory, context))
    except OverworkedError:
        return None
    if not candidates:
        return None
    best, match = _choose(candidates, last)
    reading = best.reading
    is_new = match.slots or match.intent != last.intent or match.arguments != last.arguments
    if not (is_new or (reading.said and (_AGAIN.search(key) or _PRONOUN.search(key)))):
        return None  # a word of the last request does not ask for it again
    is_guess = reading.invented or reading.wildcards or not (reading.said or is_framed)
    confidence = match.confidence * (_GUESSED if is_guess else _RECALLED)
    return (
        match._replace(confidence=confidence, replaces=bool(repair)) if confidence > 0.5 else None
    )


def _candidates(
    templates: Sequence[Template],
    reader: _Reader,
    lattice: Lattice,
    memory: _Memory,
    context: Context,
) -> Iterator[_Candidate]:
    has_pronoun = _PRONOUN.search(lattice.key)
    for template in templates:
        reading, block = reader.read(template), template.block
        # Another action needs a word of its own.
        if reading is None or not (reading.said or template.intent == memory.intent):
            continue
        said = {filled.reference.slot for filled in reading.stretches if filled.reference}
        if not (said or reading.said) or not _may_invent(reading, lattice.key):
            continue
        offered = []
        if reading.gaps or reading.carried or has_pronoun:  # a whole request inherits nothing
            references = [r for r in template.expression.references if r.slot not in said]
            offered = [v for r in references if (v := memory.value(r, template.intent))]
            if not (offered or reading.recalled):
                continue
        if parse := parse_of(template, reading.stretches, lattice, context, offered):
            carried = {slot.name: slot.value for _, slot in offered}
            kept = {*said, *carried, *block.slots}
            kept.update(n for n, v in parse.fit.arguments.items() if memory.arguments.get(n) == v)
            yield _Candidate(reading, parse, carried, len(memory.arguments.keys() - kept))


def _may_invent(reading: _Reading, key: str) -> bool:
    """A turn that says what to do may lack the rest of its verb, or the noun for its number.

    So 关了 may be 关闭, and 调到五十 may set the 亮度, but 关了 alone never guesses a 灯.
    """
    said, invented = reading.said, reading.invented
    if not invented:
        return True
    first_word = (said[:2] in key and part_of_speech(said[:2])) or part_of_speech(said[:1])
    if first_word in (None, "n"):
        return False
    if len(invented) == 1 and (is_action(invented) or is_action(said[0] + invented)):
        return True
    sets_a_value = any(filled.edge.value is not None for filled in reading.stretches)
    return sets_a_value and part_of_speech(invented) == "n"


def _choose(candidates: list[_Candidate], last: PastRequest) -> tuple[_Candidate, RuleMatch]:
    """The likeliest, as a match whose confidence is its share among those that tie with it."""

    def fit(candidate: _Candidate) -> tuple[int, ...]:
        reading, parse, _, lost = candidate
        # Words that are left out are the last action's, unless the turn has the whole of another.
        changes = reading.gaps > 0 and parse.template.intent != last.intent
        named = sum(slot.end - slot.start for slot in parse.slots if slot.thesaurus)
        doubts = reading.gaps, changes, len(reading.invented) > 0 and not reading.recalled
        return (
            reading.wildcards,
            -len(reading.said),
            -named,
            lost,
            *doubts,
            len(parse.fit.defaulted),
        )

    tied = least(candidates, fit)
    if len({each.parse.template.intent for each in tied}) > 1:  # 关闭[大灯] before 关[灯]
        tied = least(tied, lambda each: -each.reading.recalled)
    tied = least(tied, lambda each: len(each.reading.invented))
    if (
        len({each.parse.template.intent for each in tied}) == 1
    ):  # the 台灯, not all of its room's 灯
        tied = least(tied, lambda c: len(c.parse.template.block.slots.keys() - last.arguments))
    parses = [each.parse._replace(literal_length=0) for each in tied]
    chosen = best_parses(parses, ())[0]
    best = tied[next(n for n, parse in enumerate(parses) if parse is chosen)]
    matches = [match_of(parse) for parse in parses]
    match = match_of(chosen)
    rivals = {(m.intent, repr(m.fixed), m.missing) for m in matches}
    kinds = kinds_by_intent(parses)
    share = 1 / len(rivals)
    if len(kinds) == len(rivals) and sum(kinds.values()) < float("inf"):
        share = kinds[match.intent] / sum(kinds.values())
    carried = best.carried
    return best, match._replace(
        arguments=match.arguments | carried,
        carried=tuple(carried),
        defaulted=tuple(name for name in match.defaulted if name not in carried),
        missing=tuple(name for name in match.missing if name not in carried),
        confidence=share,
    )
