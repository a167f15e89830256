"""Scores counted from the verdicts: the contents of metrics.json."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, harmonic_mean
from typing import Any, Literal, NamedTuple, get_args

from silstm.evaluation.calls import all_arguments, argument_keys
from silstm.evaluation.confidence import confidence_scores
from silstm.evaluation.conversations import conversation_scores
from silstm.evaluation.faults import confused
from silstm.evaluation.judging import Verdict
from silstm.evaluation.matching import same_value
from silstm.formats.spans.notations import UNPARSED
from silstm.runtime.explanations.calls import Origin, origins
from silstm.types import Span

Outcome = Literal["corrected", "miscorrected", "missed", "spoiled", "kept", "untagged"]


@dataclass(slots=True)
class Counts:
    right: int = 0
    gold: int = 0
    predicted: int = 0

    def scores(self) -> dict[str, float]:
        """Precision, recall and F1, with 0/0 = 0."""
        return {
            "precision": self.right / max(self.predicted, 1),
            "recall": self.right / max(self.gold, 1),
            "f1": 2 * self.right / max(self.gold + self.predicted, 1),
            "support": self.gold,
            "predicted": self.predicted,
        }


class Correction(NamedTuple):
    """What became of a gold slot's value. `value` is None where the slot was not tagged."""

    outcome: Outcome
    gold: Span
    heard: str
    value: str | None


def measure(verdicts: Sequence[Verdict], no_intent: str, *, tagged: bool) -> dict[str, Any]:
    intents = _per_intent(verdicts)
    in_scope = [row for name, row in intents.items() if row["support"] and name != no_intent]
    precision = fmean([row["precision"] for row in in_scope] or [0])
    recall = fmean([row["recall"] for row in in_scope] or [0])
    metrics = {
        "turns": len(verdicts),
        "joint_accuracy": fmean([verdict.right for verdict in verdicts]),
        "intent_accuracy": fmean([verdict.intent_right for verdict in verdicts]),
        "macro_f1": float(harmonic_mean([precision, recall])),
        "macro_precision": precision,
        "macro_recall": recall,
        "unparsed_turns": sum(UNPARSED in verdict.predicted.intents for verdict in verdicts),
        "unknown_intent_turns": sum(verdict.unknown_intent for verdict in verdicts),
        "intents": intents,
        "intent_confusion": _confusion(verdicts, no_intent),
    }
    if with_slots := [verdict for verdict in verdicts if verdict.scores_slots]:
        metrics |= _slots(with_slots)
        if not tagged:  # tag files label no corrected values
            metrics["correction"] = _correction(with_slots)
    if with_calls := [verdict for verdict in verdicts if verdict.gold.arguments is not None]:
        metrics |= _calls(with_calls)
    metrics |= _requests(verdicts, no_intent) | conversation_scores(verdicts)
    metrics |= confidence_scores(verdicts)
    # The single figures come before the tables, where a reader of the file finds them.
    return dict(sorted(metrics.items(), key=lambda item: isinstance(item[1], dict | list)))


def corrections(verdict: Verdict) -> Iterator[Correction]:
    values = {span[:3]: span.value for span in verdict.predicted.spans}
    for span in verdict.gold.spans:
        if span.start == span.end:
            continue  # a rule's fixed slot was never spoken, so never misheard
        heard, value = verdict.gold.text[span.start : span.end], values.get(span[:3])
        outcome: Outcome
        if span.value == heard:
            if value is None:
                continue
            outcome = "kept" if same_value(heard, value) else "spoiled"
        elif value is None:
            outcome = "untagged"
        elif same_value(span.value, value):
            outcome = "corrected"
        else:
            outcome = "missed" if same_value(heard, value) else "miscorrected"
        yield Correction(outcome, span, heard, value)


def _table(
    right: Counter[str], gold: Counter[str], predicted: Counter[str]
) -> dict[str, dict[str, float]]:
    names = sorted(gold | predicted)
    return {name: Counts(right[name], gold[name], predicted[name]).scores() for name in names}


def _requests(verdicts: Sequence[Verdict], no_intent: str) -> dict[str, float]:
    """How well turns are split into requests. A share is absent where no turn could count."""
    in_scope = [v for v in verdicts if no_intent not in v.expected.intents]
    counts = [(len(v.expected.intents), len(v.predicted.intents)) for v in in_scope]
    several = [gold == predicted for gold, predicted in counts if gold > 1]
    single = [predicted == 1 for gold, predicted in counts if gold == 1]
    shares = {"request_count_accuracy": several, "single_requests_whole": single}
    scores = {key: fmean(right) for key, right in shares.items() if right}
    return {"multi_request_turns": len(several), **scores}


def _intent_pairs(verdicts: Sequence[Verdict]) -> Iterator[tuple[Counter[str], Counter[str], int]]:
    """Each distinct pair of gold and predicted requests, with its number of turns."""
    pairs = Counter((v.expected.intents, v.predicted.intents) for v in verdicts)
    return ((Counter(gold), Counter(predicted), n) for (gold, predicted), n in pairs.items())


def _per_intent(verdicts: Sequence[Verdict]) -> dict[str, dict[str, float]]:
    right: Counter[str] = Counter()
    for gold, predicted, n in _intent_pairs(verdicts):
        right.update({name: n * times for name, times in (gold & predicted).items()})
    return _table(
        right,
        Counter(name for v in verdicts for name in v.expected.intents),
        Counter(name for v in verdicts for name in v.predicted.intents),
    )


def _slots(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    right = Counter(
        place[0] for v in verdicts for place in v.expected.places() & v.predicted.places()
    )
    gold = Counter(span.name for v in verdicts for span in v.gold.spans)
    predicted = Counter(span.name for v in verdicts for span in v.predicted.spans)
    return _each_and_all("slot", right, gold, predicted)


def _calls(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    pairs = [(all_arguments(v.expected), all_arguments(v.predicted)) for v in verdicts]
    right, gold, predicted = (
        Counter(name for keys in side for name, _ in keys.elements())
        for side in ([g & p for g, p in pairs], [g for g, _ in pairs], [p for _, p in pairs])
    )
    scores = {
        "call_turns": len(verdicts),
        "call_accuracy": fmean([verdict.right for verdict in verdicts]),
        "incomplete_turns": sum(
            any(not request.is_complete for request in v.predicted.parsed) for v in verdicts
        ),
    }
    if not gold and not predicted:
        return scores
    by_origin = {"argument_origins": _origins(verdicts)}
    return scores | _each_and_all("argument", right, gold, predicted) | by_origin


def _origins(verdicts: Sequence[Verdict]) -> dict[str, dict[str, float]]:
    """The predicted arguments by where they came from. A prediction file does not tell."""
    right: dict[str, list[bool]] = {origin: [] for origin in get_args(Origin)}
    for verdict in verdicts:
        unclaimed, found = all_arguments(verdict.expected), verdict.predicted
        for request, arguments in zip(found.parsed, found.arguments or (), strict=False):
            origin = origins(request)
            for key in argument_keys(arguments):
                right[origin[key[0]]].append(unclaimed[key] > 0)
                unclaimed[key] -= 1
    return {
        origin: {"predicted": len(each), "precision": fmean(each)}
        for origin, each in right.items()
        if each
    }


def _each_and_all(
    noun: str, right: Counter[str], gold: Counter[str], predicted: Counter[str]
) -> dict[str, Any]:
    """The scores of each slot or argument, and their micro average."""
    total = Counts(right.total(), gold.total(), predicted.total()).scores()
    averages = {f"{noun}_{key}": total[key] for key in ("f1", "precision", "recall")}
    return averages | {f"{noun}s": _table(right, gold, predicted)}


def _confusion(verdicts: Sequence[Verdict], no_intent: str) -> dict[str, Any]:
    """Rows are gold intents."""
    cells: Counter[tuple[str, str]] = Counter()
    for gold, predicted, n in _intent_pairs(verdicts):
        for name in (gold & predicted).elements():
            cells[name, name] += n
        for pair in confused(gold, predicted, no_intent):
            cells[pair] += n
    labels = sorted({name for pair in cells for name in pair})
    return {"labels": labels, "matrix": [[cells[g, p] for p in labels] for g in labels]}


def _correction(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    n = Counter(correction.outcome for v in verdicts for correction in corrections(v))
    changed = n["corrected"] + n["miscorrected"]
    counts = Counts(n["corrected"], changed + n["missed"], changed + n["spoiled"])
    return {**counts.scores(), "confusion": {name: n[name] for name in get_args(Outcome)}}
