"""Where each argument of a labelled call came from: a span, an earlier request, or neither."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from silstm.lexicon import Lexicon
from silstm.lexicon.forms import key_of
from silstm.model.parameters import flattened
from silstm.text.function_words import PERSON_PRONOUNS, PLACE_PRONOUNS
from silstm.text.tokens import split_characters
from silstm.training.calls.notations import Notation, Place, places
from silstm.types import FOLLOW_UP_KINDS, Arguments, Example, Span

_PRONOUN = re.compile("|".join(sorted([*PLACE_PRONOUNS, *PERSON_PRONOUNS], key=len, reverse=True)))
# A value that so many of an intent's first turns imply is taken as implied after its like too.
_OFTEN_IMPLIED = 0.15


def labelled_values(examples: Sequence[Example]) -> Iterator[tuple[str, Any, str]]:
    """Each (argument, value, text). A list gives each of its items."""
    for example in examples:
        for arguments in example.arguments or ():
            for name, value in flattened(arguments).items():
                yield from ((name, item, example.text) for item in items_of(value))


def items_of(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def unsaid(example: Example, request: int) -> Arguments:
    """A request's arguments that have no span."""
    assert example.arguments
    said = {span.name for span in example.spans if span.request in (request, None)}
    return {n: v for n, v in flattened(example.arguments[request]).items() if n not in said}


def implied(example: Example, request: int) -> Arguments:
    """Those that have no span and were not carried, and so are for the network to predict."""
    carried = example.carried[request] if example.carried else ()
    return {name: value for name, value in unsaid(example, request).items() if name not in carried}


class Locator:
    """Finds the values that are said in other words: by an alias, or as a number or a time."""

    def __init__(
        self, lexicon: Lexicon, notations: Mapping[str, Notation], enumerated: set[str]
    ) -> None:
        self._lexicon, self._notations, self._enumerated = lexicon, notations, enumerated

    def __call__(self, example: Example) -> Example:
        if not example.arguments:
            return example
        spans = [
            span
            for span in example.spans
            if span.name not in self._enumerated
            or not _is_too_short(example.text[span.start : span.end], span.value)
        ]
        for request, arguments in enumerate(example.arguments):
            for name, value in flattened(arguments).items():
                for item in items_of(value):
                    spans = self._with_value(example.text, spans, request, name, item)
        return replace(example, spans=tuple(sorted(spans, key=lambda span: span.start)))

    def _with_value(
        self, text: str, spans: list[Span], request: int, name: str, value: Any
    ) -> list[Span]:
        """The value's span is widened to its whole alias or number, or else is added."""
        if name in self._notations:
            found = list(places(text, value, self._notations[name]))
        else:
            found = self._aliases(text, name, value)
            if name in self._enumerated:
                found = [place for place in found if not _is_too_short(text[slice(*place)], value)]
        own = next(
            (s for s in spans if s[::3] == (name, str(value)) and s.request == request), None
        )
        if own is None and name in self._notations:
            own = next((s for s in spans if s.name == name and s.request == request), None)
        after = max((s.end for s in spans if (s.request or 0) < request), default=0)
        for start, end in sorted(found, key=lambda place: place[0] < after):
            touched = [span for span in spans if span.start < end and start < span.end]
            is_wider = all(
                start <= span.start and span.end <= end and span.request == request
                for span in touched
            )
            is_free = all(span is own or span.name in self._enumerated for span in touched)
            if is_wider and is_free and (own is None or own in touched):
                label = text[start:end] if name in self._notations else str(value)
                others = [span for span in spans if span not in touched]
                return [*others, Span(name, start, end, label, None, request)]
        return spans

    def _aliases(self, text: str, name: str, value: Any) -> list[Place]:
        """The longest first."""
        if name not in self._lexicon.slots:
            return []
        tokens, thesaurus = split_characters(text), self._lexicon.thesauri[name]
        found = [
            (tokens.starts[first], tokens.ends[last - 1])
            for slot, exact, first, last in self._lexicon.matches(tokens.symbols)
            if slot == name and exact
        ]
        return sorted(
            (
                (start, end)
                for start, end in found
                if any(entry.value == value for entry in thesaurus.named(key_of(text[start:end])))
            ),
            key=lambda place: (place[0] - place[1], place[0]),
        )


def _is_too_short(heard: str, value: Any) -> bool:
    """To tell an enumerated value by, unless it is an alias: the unit 度 is in 温度."""
    return len(heard) == 1 and heard == value


def with_carried(examples: Sequence[Example]) -> list[Example]:
    """The same examples, with `carried` set and with their pronouns as spans."""
    often = _often_implied(examples)
    before: dict[str | None, Arguments] = {}
    result = []
    for example in examples:
        last = before.get(example.session, {})
        carried = []
        for request, arguments in enumerate(example.arguments or ()):
            example = _with_pronoun(example, request, last)
            intent = (example.intents or ())[request]
            is_told = example.kind is not None and len(example.arguments or ()) == 1
            carried.append(
                tuple(
                    name
                    for name, value in unsaid(example, request).items()
                    if last.get(name) == value
                    and (
                        example.kind in FOLLOW_UP_KINDS
                        if is_told
                        else (intent, name, str(value)) not in often
                    )
                )
            )
            last = flattened(arguments)
        if example.session is not None:
            before[example.session] = last
        result.append(replace(example, carried=tuple(carried)) if any(carried) else example)
    return result


def _often_implied(examples: Sequence[Example]) -> set[tuple[str, str, str]]:
    firsts = {e.session or id(e): e for e in reversed(examples) if e.intents and e.arguments}
    intents = Counter((e.intents or ())[0] for e in firsts.values())
    counts = Counter(
        ((e.intents or ())[0], name, str(value))
        for e in firsts.values()
        for name, value in unsaid(e, 0).items()
    )
    return {key for key, count in counts.items() if count >= _OFTEN_IMPLIED * intents[key[0]]}


def _with_pronoun(example: Example, request: int, last: Arguments) -> Example:
    """那儿 in 导航去那儿 is the span of the first unsaid value that the last request had."""
    found = _PRONOUN.search(example.text)
    if not found or any(s.start < found.end() and found.start() < s.end for s in example.spans):
        return example
    names = [
        name
        for name, value in unsaid(example, request).items()
        if isinstance(value, str) and value in last.values()
    ]
    # 副驾那边也打开 has several unsaid values or a said one, and its 那边 stands for none.
    if len(names) != 1 or any(span.end == found.start() for span in example.spans):
        return example
    spans = [*example.spans, Span(names[0], *found.span(), found[0], None, request)]
    return replace(example, spans=tuple(sorted(spans, key=lambda span: span.start)))
