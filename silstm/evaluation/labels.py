"""A turn's requests and slots in one form, whether they were labelled or parsed."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from silstm.formats.spans.markup import Part, markup
from silstm.formats.spans.notations import UNPARSED
from silstm.model.parameters import argument_name
from silstm.runtime.explanations.calls import call_text
from silstm.types import Arguments, Example, Intent, Span, Turn

NO_INTENT = "(none)"


@dataclass(slots=True)
class Labels:
    """`intents` has one for each request and is never empty. `parts` is empty where unknown.

    `arguments` has one for each request too, or is None where they are not known or not scored.
    So has `parsed`, if the labels are a model's.
    """

    intents: tuple[str, ...]
    spans: tuple[Span, ...] = ()
    parts: tuple[Part, ...] = ()
    arguments: tuple[Arguments, ...] | None = None
    parsed: tuple[Intent, ...] = field(default=(), compare=False, repr=False)

    def same_intents(self, other: "Labels") -> bool:
        """Repeats count, and order does not."""
        return sorted(self.intents) == sorted(other.intents)

    def joined(self) -> str:
        return " + ".join(sorted(self.intents))

    def places(self) -> set[tuple[str, int, int]]:
        return {span[:3] for span in self.spans}

    def marked(self, text: str) -> str:
        """The turn's markup, which says whose a slot is only if there are several requests."""
        spans = self.spans if len(self.intents) > 1 else _owned_by(None, self.spans)
        return markup(text, spans, self.parts)

    def calls(self) -> list[str]:
        """Each request as a call, or by its intent alone where it has no arguments."""
        pairs = zip_longest(self.intents, self.arguments or ())
        return [call_text(name, arguments) if arguments else name for name, arguments in pairs]

    def requests(
        self, key: Callable[[Span], Hashable | None]
    ) -> Counter[tuple[str, frozenset[Hashable]]]:
        """Each request's intent, with the keys of its own slots. A key of None leaves one out."""
        return Counter(
            (intent, frozenset(key(s) for s in self.spans if s.request == request) - {None})
            for request, intent in enumerate(self.intents)
        )

    def keeping(self, requests: Sequence[int], no_intent: str) -> "Labels":
        """Only these requests. The slots of the others stay, with no owner."""
        if len(requests) == len(self.intents) > 0:
            return self
        intents = tuple(self.intents[request] for request in requests) or (no_intent,)
        arguments = None
        if self.arguments is not None:
            arguments = tuple(self.arguments[request] for request in requests) or ({},)
        parsed = tuple(self.parsed[request] for request in requests if self.parsed)
        if len(intents) == 1:
            return Labels(intents, _owned_by(0, self.spans), (), arguments, parsed)
        renumbered: dict[int | None, int] = {old: new for new, old in enumerate(requests)}
        return Labels(
            intents,
            tuple(span._replace(request=renumbered.get(span.request)) for span in self.spans),
            tuple(self.parts[request] for request in requests if self.parts),
            arguments,
            parsed,
        )

    def as_calls(self, scored: Container[str] | None) -> "Labels":
        """With only the `scored` arguments, or all. Where none are known, the slots stand in."""
        calls = self.arguments or tuple(map(self._slot_values, range(len(self.intents))))
        if scored is not None:
            calls = tuple({name: call[name] for name in call if name in scored} for call in calls)
        return replace(self, arguments=calls)

    def _slot_values(self, request: int) -> Arguments:
        values: dict[str, list[str]] = {}
        for span in self.spans:
            if span.request == request:
                values.setdefault(argument_name(span.name, span.role), []).append(span.value)
        return {name: found[0] if len(found) == 1 else found for name, found in values.items()}

    def as_intent_set(self) -> "Labels":
        """Each intent once, and no slot owned, as tagged corpora label a turn."""
        return Labels(tuple(dict.fromkeys(self.intents)), _owned_by(None, self.spans))


def labels_of(turn: Turn | Example, no_intent: str) -> Labels:
    """Out-of-scope speech is called `no_intent`, and is a request only if it is the whole turn."""
    names: Sequence[str | None]
    if isinstance(turn, Example):
        names, spans, parts = turn.intents or (), turn.spans, turn.parts
        arguments = turn.arguments
    elif turn.error is not None:
        return Labels((UNPARSED,))
    else:
        names = [intent.name for intent in turn.intents]
        spans = _spans(turn)
        parts = tuple((intent.start, intent.end) for intent in turn.intents)
        arguments = tuple(intent.arguments for intent in turn.intents)
    if len(parts) != len(names) or any(start >= end for start, end in parts):
        parts = ()
    if len(names) == 1:
        spans = _owned_by(0, spans)
    elif parts:
        spans = tuple(_placed(span, parts) for span in spans)
    intents = tuple(name or no_intent for name in names)
    in_scope = [request for request, name in enumerate(intents) if name != no_intent]
    parsed = turn.intents if isinstance(turn, Turn) else ()
    return Labels(intents, spans, parts, arguments, parsed).keeping(in_scope, no_intent)


def _spans(turn: Turn) -> tuple[Span, ...]:
    spans = []
    for slot in turn.slots:
        owners = (request for request, intent in enumerate(turn.intents) if slot in intent.slots)
        owner = next(owners, None)
        spans.append(Span(slot.name, slot.start, slot.end, slot.value, slot.role, owner))
    return tuple(spans)


def _owned_by(request: int | None, spans: Iterable[Span]) -> tuple[Span, ...]:
    return tuple([span._replace(request=request) for span in spans])


def _placed(span: Span, parts: Sequence[Part]) -> Span:
    """A slot with no stated owner belongs to the request in whose stretch it alone lies."""
    around = [n for n, (start, end) in enumerate(parts) if start <= span.start < end]
    return span._replace(request=around[0]) if span.request is None and len(around) == 1 else span
