"""The scoring rules: each prediction is paired with its gold turn and judged right or wrong."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from silstm.errors import DataError, UsageError
from silstm.formats.labels import UNPARSED
from silstm.text.normalise import match_key
from silstm.types import Corpus, Example, Span, Turn

NO_INTENT = "(none)"

Predictions = Sequence[Turn | Example]


@dataclass(slots=True)
class Verdict:
    """A gold turn beside its prediction. Out-of-scope speech has a label like any intent."""

    gold: Example
    gold_intents: frozenset[str]
    intents: frozenset[str]
    spans: tuple[Span, ...]
    confidence: float | None
    slots_right: bool
    unknown_intent: bool

    @property
    def intent_right(self) -> bool:
        return self.intents == self.gold_intents

    @property
    def right(self) -> bool:
        return self.slots_right and self.intent_right


def judge(gold: Corpus, predicted: Predictions, no_intent: str) -> list[Verdict]:
    """One verdict for each labelled turn. `no_intent` is the label of out-of-scope speech."""
    _check_aligned(gold.examples, predicted)
    allowed: defaultdict[str, set[str]] = defaultdict(set)
    for example in gold.examples:
        for intent in _intent_set(example.intents or (), no_intent):
            allowed[intent].update(span.name for span in example.spans)
    known = {*allowed, no_intent, UNPARSED}

    verdicts = []
    for example, prediction in zip(gold.examples, predicted, strict=True):
        if example.intents is None:
            continue
        names, spans, confidence = _unpack(prediction)
        intents = _intent_set(names, no_intent)
        # A model's own intents are never unknown, though a small gold file may lack them.
        unknown = isinstance(prediction, Example) and not gold.tagged and not intents <= known
        if unknown:
            intents = _intent_set(intents & known, no_intent)
        gold_intents = _intent_set(example.intents, no_intent)
        if gold.tagged:
            slots_right = places(example.spans) == places(spans)
        else:
            slots_right = _values(example.spans, gold_intents, allowed) == _values(
                spans, gold_intents, allowed
            )
        verdicts.append(
            Verdict(example, gold_intents, intents, spans, confidence, slots_right, unknown)
        )
    if not verdicts:
        raise UsageError("there is no labelled turn to score; give data with an intent column")
    return verdicts


def places(spans: Iterable[Span]) -> set[tuple[str, int, int]]:
    return {span[:3] for span in spans}


def _values(
    spans: Iterable[Span], intents: frozenset[str], allowed: Mapping[str, set[str]]
) -> set[tuple[str, str]]:
    return {(s.name, s.value) for s in spans if any(s.name in allowed[i] for i in intents)}


def _intent_set(names: Iterable[str | None], no_intent: str) -> frozenset[str]:
    return frozenset([name or no_intent for name in names] or [no_intent])


def _unpack(turn: Turn | Example) -> tuple[Sequence[str | None], tuple[Span, ...], float | None]:
    if isinstance(turn, Example):
        return turn.intents or (), turn.spans, None
    if turn.error is not None:
        return (UNPARSED,), (), None
    return (
        [intent.name for intent in turn.intents],
        tuple([Span(slot.name, slot.start, slot.end, slot.value) for slot in turn.slots]),
        min([intent.confidence for intent in turn.intents]),
    )


def _check_aligned(gold: Sequence[Example], predicted: Predictions) -> None:
    remedy = "give one prediction for each gold turn, in the same order"
    counts = f"{len(predicted):,} predictions for {len(gold):,} gold turns"
    for example, prediction in zip(gold, predicted, strict=False):
        if example.text != prediction.text and match_key(example.text) != match_key(
            prediction.text
        ):
            source = f"{example.path}, line {example.line}" if example.path else "the gold turn"
            cause = f'the text is "{prediction.text[:40]}", but {source} has "{example.text[:40]}"'
            if len(gold) != len(predicted):
                cause += f" ({counts})"
            raise _misaligned(prediction, f"{cause}; {remedy}", at_line=True)
    if len(gold) != len(predicted):
        raise _misaligned(predicted[0] if predicted else None, f"{counts}; {remedy}")


def _misaligned(turn: Turn | Example | None, message: str, *, at_line: bool = False) -> DataError:
    if isinstance(turn, Example) and turn.path:
        return DataError.at(turn.path, turn.line if at_line else None, message)
    return DataError(message)
