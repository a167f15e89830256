"""A turn with two or more readings of it, as the pages list it. turns.js draws these."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from silstm.evaluation.calls import all_arguments, meaning
from silstm.evaluation.judging import Verdict
from silstm.evaluation.labels import Labels
from silstm.evaluation.matching import slot_key
from silstm.runtime.explanations.calls import origins, remarks, value_text
from silstm.types import Example, Span

HISTORY_TURNS = 5

Card = dict[str, Any]
Earlier = tuple[str, Sequence[str], Sequence[str]]  # text, gold requests, predicted ones
Tag = tuple[str, ...]  # a figure that counts the turn, such as ("slot", "song")


def histories(verdicts: Iterable[Verdict]) -> Iterator[list[Earlier]]:
    """For each verdict, the turns just before it in its session."""
    sessions: defaultdict[str, deque[Earlier]] = defaultdict(lambda: deque(maxlen=HISTORY_TURNS))
    for v in verdicts:
        if v.gold.session is None:
            yield []
        else:
            history = sessions[v.gold.session]
            yield list(history)
            gold = sorted(v.expected.calls())
            history.append((v.gold.text, gold, gold if v.right else sorted(v.predicted.calls())))


def card(
    example: Example,
    kind: str,
    sides: Mapping[str, Labels],
    tags: Iterable[Tag],
    history: Sequence[Earlier] = (),
    confidence: float | None = None,
) -> Card:
    """The first of the `sides`, by title, is the one that the others are held against."""
    first, *others = sides.values()
    return {
        "kind": kind,
        "tags": sorted(tags),
        "turn_kind": example.kind,
        "text": example.text,
        "session": example.session,
        "place": f"{Path(example.path).name}, line {example.line}" if example.path else None,
        "confidence": None if confidence is None else round(float(confidence), 3),
        "history": history,
        "sides": [
            {
                "title": title,
                "intents": labels.intents,
                "wrong": not labels.same_intents(first),
                "lines": _lines(example, labels, first, [first] if number else others),
            }
            for number, (title, labels) in enumerate(sides.items())
        ],
    }


def _lines(example: Example, labels: Labels, gold: Labels, others: Sequence[Labels]) -> list[Card]:
    """A line for each request, with its stretch of the text, where known, and its own slots."""
    text = example.text

    def identity(span: Span) -> tuple[object, ...]:
        return span.start, span.end, slot_key(span, gold.spans)

    agreed = set.intersection(*({identity(span) for span in other.spans} for other in others))
    differing = {span for span in labels.spans if identity(span) not in agreed}
    if example.arguments is not None:  # calls label no spans
        differing = set()
    lines = []
    for request, intent in enumerate(labels.intents):
        own = [span for span in labels.spans if span.request == request]
        start, end = labels.parts[request] if len(labels.parts) > 1 else (0, len(text))
        if own:
            start, end = min(start, own[0].start), max(end, own[-1].end)
        pieces = _pieces(text, start, end, own, differing)
        lines.append({"intent": intent, "pieces": pieces, **_call(labels, request, others)})
    if unowned := [span for span in labels.spans if span.request is None]:
        pieces = _pieces(text, 0, len(text), unowned, differing)
        if len(unowned) == len(labels.spans) and not labels.parts and not labels.arguments:
            return [{"intent": " + ".join(labels.intents), "pieces": pieces}]
        lines.append({"intent": "(any request)", "pieces": pieces})
    return lines


def _call(labels: Labels, request: int, others: Sequence[Labels]) -> Card:
    """A request's arguments, with their origins if a model parsed it."""
    if labels.arguments is None:
        return {}
    parsed = labels.parsed[request] if labels.parsed else None
    origin = origins(parsed) if parsed else {}
    arguments = [
        {
            "name": name,
            "value": value_text(value),
            "origin": origin.get(name),
            "agreed": all((name, meaning(value)) in all_arguments(other) for other in others),
        }
        for name, value in labels.arguments[request].items()
        if value is not None
    ]
    return {"arguments": arguments, "remarks": remarks(parsed) if parsed else []}


def _pieces(
    text: str, start: int, end: int, spans: Iterable[Span], differing: set[Span]
) -> list[str | Card]:
    """The text cut at its slots. Cut here, since JavaScript does not count in code points."""
    pieces: list[str | Card] = []
    for span in spans:
        slot = {
            "text": text[span.start : span.end],
            "name": f"{span.name}:{span.role}" if span.role else span.name,
            "value": span.value,
            "agreed": span not in differing,
        }
        pieces += [text[start : span.start], slot]
        start = span.end
    return [*pieces, text[start:end]]
