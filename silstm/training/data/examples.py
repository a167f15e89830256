"""Labelled turns as training sees them: numbered intents, with the memory cell before each."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from silstm.model.memory import EMPTY, after, last_intent
from silstm.model.relations import Relation
from silstm.model.spec import Spec
from silstm.training.calls.alignment import implied
from silstm.types import FOLLOW_UP_KINDS, Example, Span

OUT_OF_SCOPE = (0,)


class TrainingExample(NamedTuple):
    text: str
    intents: tuple[int, ...]  # one for each request
    spans: tuple[Span, ...] = ()
    memory: int | None = None  # None: any history will do
    source: str | None = None  # its session, or its own text if it has none
    expect: str | None = None
    parts: tuple[tuple[int, int], ...] = ()  # where each request is spoken, if that is known
    soft: Sequence[float] | None = None  # a teacher's probability for each intent
    inaction: bool = False  # worded like a command, but negated, reported or a near miss
    garbled: bool = False  # misheard outside its slots
    weight: float = 1.0  # in the n-gram vote's fit
    sampled: bool = False  # from a template, so that each epoch draws another in its place
    names_only: bool = False  # its labels say nothing of slots or arguments
    implied: tuple[tuple[str, Any], ...] | None = None  # the arguments with no span, if known
    relation: Relation | None = Relation.WHOLE  # None: a follow-up that carries nothing
    repairs: bool | None = False
    fragment: bool = False  # a generated follow-up, whose intent is not for the intent head

    @property
    def stands_alone(self) -> bool:
        return self.relation in (Relation.WHOLE, Relation.OPEN)

    def heard(self, span: Span) -> str:
        return self.text[span.start : span.end]

    @property
    def bare(self) -> bool:
        """Whether the turn is nothing but slot values."""
        return sum(span.end - span.start for span in self.spans) == len(self.text)

    @property
    def wording(self) -> str:
        """The text with its slot values masked, which all the turns of one template share."""
        return self.with_values(lambda span, _: "*").text

    def with_values(self, change: Callable[[Span, str], str]) -> "TrainingExample":
        """The same turn with each slot's text replaced by `change(span, text)`."""
        text, spans, place = "", [], 0
        for span in self.spans:
            text += self.text[place : span.start]
            value = change(span, self.heard(span))
            spans.append(Span(span.name, len(text), len(text) + len(value), value))
            text += value
            place = span.end
        return self._replace(text=text + self.text[place:], spans=tuple(spans))

    def is_outside_slots(self, start: int, end: int) -> bool:
        return not any(span.start < end and start < span.end for span in self.spans)

    def spliced(self, start: int, end: int, words: str) -> "TrainingExample":
        """The same turn with `words` in place of a stretch that lies outside its slots."""
        before = tuple(span for span in self.spans if span.end <= start)
        return self._replace(
            text=self.text[:start] + words + self.text[end:],
            spans=before + shifted(self.spans[len(before) :], len(words) - (end - start)),
        )

    def surrounded(self, before: str, after: str = "") -> "TrainingExample":
        text = before + self.text + after
        return self._replace(text=text, spans=shifted(self.spans, len(before)))


def shifted(spans: Iterable[Span], offset: int) -> tuple[Span, ...]:
    return tuple(s._replace(start=s.start + offset, end=s.end + offset) for s in spans)


def intent_numbers(example: Example, spec: Spec) -> tuple[int, ...]:
    numbers = tuple(map(spec.intents.index, example.intents or ()))
    return (numbers if example.parts else tuple(filter(None, numbers))) or OUT_OF_SCOPE


def numbered(examples: Iterable[Example], spec: Spec) -> list[TrainingExample]:
    cells: dict[str, int] = {}
    result = []
    for example in examples:
        intents, memory = intent_numbers(example, spec), None
        if example.session is not None:
            memory = cells.get(example.session, EMPTY)
            cells[example.session] = after(memory, intents[-1])
        spans = example.spans if example.intents else ()
        source = example.session or example.text
        turn = TrainingExample(example.text, intents, spans, memory, source, parts=example.parts)
        result.append(_with_call(turn, example))
    return result


def _with_call(turn: TrainingExample, example: Example) -> TrainingExample:
    """What the example's arguments, and where they came from, add to its labels."""
    if example.names_only:
        return turn._replace(names_only=True)
    if example.arguments and len(example.arguments) == 1:
        turn = turn._replace(implied=tuple(implied(example, 0).items()))
    carries = bool(example.carried and example.carried[0])
    # 那明天呢 is no whole request, even where it does nothing for want of one to refer to.
    has_referent = last_intent(turn.memory or EMPTY)
    is_adrift = example.kind and turn.intents == OUT_OF_SCOPE and not has_referent
    if not (carries or is_adrift) and example.kind not in FOLLOW_UP_KINDS:
        return turn
    needs_the_last = carries or (turn.intents != OUT_OF_SCOPE and not turn.spans)
    return turn._replace(
        relation=Relation.LABELLED if needs_the_last else None,
        repairs=example.kind == "repair" if example.kind in FOLLOW_UP_KINDS else None,
    )
