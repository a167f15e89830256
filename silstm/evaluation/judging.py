"""The scoring rules: each prediction is paired with its gold turn and judged right or wrong."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from silstm.errors import DataError, UsageError
from silstm.evaluation.calls import all_arguments, same_calls
from silstm.evaluation.labels import Labels, labels_of
from silstm.evaluation.matching import same_owners, same_slots
from silstm.formats.spans.notations import UNPARSED
from silstm.text.normalise import match_key
from silstm.types import Corpus, Example, Turn

Predictions = Sequence[Turn | Example]
Mistake = Literal["intent", "slot", "value", "argument", "owner"]


@dataclass(slots=True)
class Verdict:
    """A gold turn beside its prediction. Out-of-scope speech has a label like any intent.

    The confidences are None for a prediction file, and for a turn that was not parsed.
    """

    gold: Example
    expected: Labels
    predicted: Labels
    mistake: Mistake | None
    unknown_intent: bool
    confidence: float | None = None
    parse_confidence: float | None = None

    @property
    def intent_right(self) -> bool:
        return self.mistake != "intent"

    @property
    def right(self) -> bool:
        return self.mistake is None

    @property
    def scores_slots(self) -> bool:
        """Calls say what was meant, and not where in the text it was said."""
        return self.gold.arguments is None and not self.gold.names_only


def judge(
    gold: Corpus, predicted: Predictions, no_intent: str, arguments: Collection[str] | None = None
) -> list[Verdict]:
    """One verdict for each labelled turn. `no_intent` is the label of out-of-scope speech.

    Of a call, only the given `arguments` are scored, or else all.
    """
    _check_aligned(gold.examples, predicted)
    labelled = [
        (example, labels_of(example, no_intent), prediction)
        for example, prediction in zip(gold.examples, predicted, strict=True)
        if example.intents is not None and not example.context_only
    ]
    if not labelled:
        raise UsageError("there is no labelled turn to score; give data with an intent column")
    allowed = _slots_by_intent(expected for _, expected, _ in labelled)
    known = {*allowed, no_intent, UNPARSED}

    verdicts = []
    for example, expected, prediction in labelled:
        found = labels_of(prediction, no_intent)
        # A model's own intents are never unknown, though a small gold file may lack them.
        # Nor is a call: whatever its name, it would have been carried out.
        lenient = isinstance(prediction, Example) and example.arguments is None and not gold.tagged
        unknown = lenient and not known.issuperset(found.intents)
        if unknown:
            kept = [request for request, name in enumerate(found.intents) if name in known]
            found = found.keeping(kept, no_intent)
        mistake: Mistake | None
        if example.names_only:
            expected, found = (Labels(side.intents, (), side.parts) for side in (expected, found))
            mistake = None if expected.same_intents(found) else "intent"
        elif example.arguments is not None:
            expected, found = expected.as_calls(arguments), found.as_calls(arguments)
            mistake = call_mistake(expected, found)
        elif gold.tagged:
            expected, found = expected.as_intent_set(), found.as_intent_set()
            mistake = _mistake(expected, found, None)
        else:
            found = replace(found, arguments=None)
            scored = {slot for name in expected.intents for slot in allowed[name]}
            mistake = _mistake(expected, found, scored)
        verdict = Verdict(example, expected, found, mistake, unknown)
        if isinstance(prediction, Turn) and prediction.error is None:
            verdict.confidence = min([intent.confidence for intent in prediction.intents])
            verdict.parse_confidence = prediction.parse_confidence
        verdicts.append(verdict)
    return verdicts


def call_mistake(gold: Labels, predicted: Labels) -> Mistake | None:
    """The first thing that is wrong, where both have their arguments."""
    if not gold.same_intents(predicted):
        return "intent"
    if same_calls(gold, predicted):
        return None
    return "owner" if all_arguments(gold) == all_arguments(predicted) else "argument"


def _slots_by_intent(gold: Iterable[Labels]) -> dict[str, set[str]]:
    allowed: defaultdict[str, set[str]] = defaultdict(set)
    for labels in gold:
        for request, intent in enumerate(labels.intents):
            allowed[intent].update(s.name for s in labels.spans if s.request in (request, None))
    return allowed


def _mistake(gold: Labels, predicted: Labels, scored: set[str] | None) -> Mistake | None:
    """The first thing that is wrong. With no `scored` slots, exact spans are judged, not values."""
    if not gold.same_intents(predicted):
        return "intent"
    same_places = gold.places() == predicted.places()
    if scored is None:
        return None if same_places else "slot"
    if not same_slots(gold, predicted, scored):
        return "value" if same_places else "slot"
    return None if same_owners(gold, predicted) else "owner"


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
