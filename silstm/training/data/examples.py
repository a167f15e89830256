"""Labelled turns as training sees them: numbered intents, with the memory cell before each."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from silstm.runtime.memory import after
from silstm.runtime.spec import Spec
from silstm.types import Example, Span


class Lesson(NamedTuple):
    text: str
    intents: tuple[int, ...]
    spans: tuple[Span, ...] = ()
    memory: int | None = None  # None: any history will do
    source: str | None = None  # its session, or its own text if it has none
    expect: str | None = None
    parts: tuple[tuple[int, int], ...] = ()  # where each intent is spoken, if that is known
    soft: Sequence[float] | None = None  # a teacher's probability for each intent

    def heard(self, span: Span) -> str:
        return self.text[span.start : span.end]

    @property
    def bare(self) -> bool:
        """Whether the turn is nothing but slot values."""
        return sum(span.end - span.start for span in self.spans) == len(self.text)

    def rewritten(self, change: Callable[[Span, str], str]) -> "Lesson":
        """The same turn with each slot's text replaced by `change(span, text)`."""
        text, spans, place = "", [], 0
        for span in self.spans:
            text += self.text[place : span.start]
            value = change(span, self.heard(span))
            spans.append(Span(span.name, len(text), len(text) + len(value), value))
            text += value
            place = span.end
        return self._replace(text=text + self.text[place:], spans=tuple(spans))


def shifted(spans: Iterable[Span], offset: int) -> tuple[Span, ...]:
    return tuple(s._replace(start=s.start + offset, end=s.end + offset) for s in spans)


def labels_of(example: Example, spec: Spec) -> tuple[int, ...]:
    names = dict.fromkeys(example.intents or ())
    return tuple(spec.intents.index(name) for name in names if name != spec.intents[0]) or (0,)


def to_lessons(examples: Iterable[Example], spec: Spec) -> list[Lesson]:
    cells: dict[str, int] = {}
    lessons = []
    for example in examples:
        intents, memory = labels_of(example, spec), None
        if example.session is not None:
            memory = cells.get(example.session, 0)
            cells[example.session] = after(memory, intents[-1])
        spans = example.spans if example.intents else ()
        lessons.append(
            Lesson(example.text, intents, spans, memory, example.session or example.text)
        )
    return lessons


def deal(examples: Sequence[Example], seed: int) -> list[list[int]]:
    """The examples' numbers, session by session, in a random order. A lone turn is a session."""
    sessions: dict[str | int, list[int]] = {}
    for number, example in enumerate(examples):
        sessions.setdefault(number if example.session is None else example.session, []).append(
            number
        )
    return random.Random(seed).sample(list(sessions.values()), len(sessions))


def hold_out(
    examples: Sequence[Example], share: float, seed: int
) -> tuple[list[Example], list[Example]]:
    """Split off whole sessions: the rest, and those held out."""
    sessions = deal(examples, seed)
    held = {number for session in sessions[: int(share * len(sessions))] for number in session}
    rest = [example for number, example in enumerate(examples) if number not in held]
    return rest, [examples[number] for number in sorted(held)]
