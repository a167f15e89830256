"""Scores counted from the verdicts: the contents of metrics.json."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import fmean, harmonic_mean
from typing import Any, Literal, NamedTuple, get_args

from silstm.evaluation.judging import Verdict, places
from silstm.formats.labels import UNPARSED
from silstm.types import Span

CONFIDENCE_BINS = 10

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
    slots, all_slots = _per_slot(verdicts)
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
        "slot_f1": all_slots["f1"],
        "slot_precision": all_slots["precision"],
        "slot_recall": all_slots["recall"],
        "unparsed_turns": sum(UNPARSED in verdict.intents for verdict in verdicts),
        "unknown_intent_turns": sum(verdict.unknown_intent for verdict in verdicts),
        "intents": intents,
        "slots": slots,
        "intent_confusion": _confusion(verdicts, no_intent),
    }
    if not tagged:  # tag files label no corrected values
        metrics["correction"] = _correction(verdicts)
    return metrics | _calibration(verdicts)


def corrections(verdict: Verdict) -> Iterator[Correction]:
    values = {span[:3]: span.value for span in verdict.spans}
    for span in verdict.gold.spans:
        heard, value = verdict.gold.text[span.start : span.end], values.get(span[:3])
        outcome: Outcome
        if span.value == heard:
            if value is None:
                continue
            outcome = "kept" if value == heard else "spoiled"
        elif value is None:
            outcome = "untagged"
        elif value == heard:
            outcome = "missed"
        else:
            outcome = "corrected" if value == span.value else "miscorrected"
        yield Correction(outcome, span, heard, value)


def _table(
    right: Counter[str], gold: Counter[str], predicted: Counter[str]
) -> dict[str, dict[str, float]]:
    names = sorted(gold | predicted)
    return {name: Counts(right[name], gold[name], predicted[name]).scores() for name in names}


def _per_intent(verdicts: Sequence[Verdict]) -> dict[str, dict[str, float]]:
    return _table(
        Counter(name for v in verdicts for name in v.gold_intents & v.intents),
        Counter(name for v in verdicts for name in v.gold_intents),
        Counter(name for v in verdicts for name in v.intents),
    )


def _per_slot(verdicts: Sequence[Verdict]) -> tuple[dict[str, dict[str, float]], dict[str, float]]:
    """The scores of each slot, and their micro average."""
    right = Counter(place[0] for v in verdicts for place in places(v.gold.spans) & places(v.spans))
    gold = Counter(span.name for v in verdicts for span in v.gold.spans)
    predicted = Counter(span.name for v in verdicts for span in v.spans)
    total = Counts(right.total(), gold.total(), predicted.total())
    return _table(right, gold, predicted), total.scores()


def _confusion(verdicts: Sequence[Verdict], no_intent: str) -> dict[str, Any]:
    """Rows are gold intents. Of several intents, the missed pair off with the spurious."""
    cells: Counter[tuple[str, str]] = Counter()
    for (gold, predicted), n in Counter((v.gold_intents, v.intents) for v in verdicts).items():
        for name in gold & predicted:
            cells[name, name] += n
        missed, spurious = sorted(gold - predicted), sorted(predicted - gold)
        for pair in zip_longest(missed, spurious, fillvalue=no_intent):
            cells[pair] += n
    labels = sorted({name for pair in cells for name in pair})
    return {"labels": labels, "matrix": [[cells[g, p] for p in labels] for g in labels]}


def _correction(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    n = Counter(correction.outcome for v in verdicts for correction in corrections(v))
    changed = n["corrected"] + n["miscorrected"]
    counts = Counts(n["corrected"], changed + n["missed"], changed + n["spoiled"])
    return {**counts.scores(), "confusion": {name: n[name] for name in get_args(Outcome)}}


def _calibration(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    bins: defaultdict[int, list[tuple[float, bool]]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.confidence is not None:
            index = min(int(verdict.confidence * CONFIDENCE_BINS), CONFIDENCE_BINS - 1)
            bins[index].append((verdict.confidence, verdict.intent_right))
    if not bins:
        return {}
    rows = [
        {
            "low": index / CONFIDENCE_BINS,
            "high": (index + 1) / CONFIDENCE_BINS,
            "turns": len(turns),
            "confidence": fmean([confidence for confidence, _ in turns]),
            "accuracy": fmean([right for _, right in turns]),
        }
        for index, turns in sorted(bins.items())
    ]
    gaps = [abs(row["confidence"] - row["accuracy"]) for row in rows]
    error = fmean(gaps, weights=[row["turns"] for row in rows])
    return {"expected_calibration_error": error, "reliability": rows}
