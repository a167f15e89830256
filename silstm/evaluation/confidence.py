"""What the confidences are worth: their calibration, and the turns that they let a model answer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import ROUND_FLOOR, Decimal
from statistics import fmean
from typing import Any, NamedTuple

from silstm.evaluation.judging import Verdict

BINS = 10
SURE = 0.9
TARGETS = (90, 95, 99)  # joint accuracies, in percent
CURVE_POINTS = 200

Scored = tuple[float, bool]  # a confidence, and whether the turn was right


class Cut(NamedTuple):
    """The turns whose confidence is at least `lowest`. `below` is the next confidence down."""

    lowest: float
    below: float
    turns: int
    right: int

    def threshold(self) -> float:
        """The shortest decimal, from two places up, that lets just these turns through."""
        exact = Decimal(repr(self.lowest))
        rounded = (float(exact.quantize(Decimal(10) ** -n, ROUND_FLOOR)) for n in range(2, 18))
        return next((value for value in rounded if value > self.below), self.lowest)


def confidence_scores(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """Nothing for predictions that have no confidences."""
    intents = [(v.confidence, v.intent_right) for v in verdicts if v.confidence is not None]
    parses = [(float(c), v.right) for v in verdicts if (c := v.parse_confidence) is not None]
    if not parses:
        return {}
    intent_bins, parse_bins = _reliability(intents), _reliability(parses)
    sure = [right for confidence, right in parses if confidence >= SURE]
    return {
        "expected_calibration_error": _calibration_error(intent_bins),
        "parse_calibration_error": _calibration_error(parse_bins),
        "sure_turns": len(sure),
        "accuracy_when_sure": fmean(sure or [0]),
        **_coverage(list(_cuts(parses)), len(verdicts)),
        "reliability": intent_bins,
        "parse_reliability": parse_bins,
    }


def _reliability(scored: Iterable[Scored]) -> list[dict[str, float]]:
    bins: defaultdict[int, list[Scored]] = defaultdict(list)
    for confidence, right in scored:
        bins[min(int(confidence * BINS), BINS - 1)].append((confidence, right))
    return [
        {
            "low": index / BINS,
            "high": (index + 1) / BINS,
            "turns": len(turns),
            "confidence": fmean([confidence for confidence, _ in turns]),
            "accuracy": fmean([right for _, right in turns]),
        }
        for index, turns in sorted(bins.items())
    ]


def _calibration_error(bins: Sequence[dict[str, float]]) -> float:
    gaps = [abs(row["confidence"] - row["accuracy"]) for row in bins]
    return fmean(gaps, weights=[row["turns"] for row in bins])


def _cuts(scored: Iterable[Scored]) -> Iterator[Cut]:
    """A cut under each distinct confidence, surest first: no threshold can part equal ones."""
    ranked = sorted(scored, reverse=True)
    right = 0
    for turns, (confidence, is_right) in enumerate(ranked, 1):
        right += is_right
        below = ranked[turns][0] if turns < len(ranked) else -1.0
        if below < confidence:
            yield Cut(confidence, below, turns, right)


def _coverage(cuts: Sequence[Cut], total: int) -> dict[str, Any]:
    """The most turns that can be answered at each target, and the curve through those points."""
    scores: dict[str, Any] = {}
    shown = {cut.turns * CURVE_POINTS // total: cut for cut in cuts}
    curve = {cuts[0], *shown.values()}
    for target in TARGETS:
        widest = next((c for c in reversed(cuts) if 100 * c.right >= target * c.turns), None)
        scores[f"answered_at_{target}"] = widest.turns / total if widest else 0.0
        scores[f"threshold_at_{target}"] = widest.threshold() if widest else None
        curve.update([widest] if widest else [])
    scores["coverage"] = [
        {"threshold": c.threshold(), "answered": c.turns / total, "accuracy": c.right / c.turns}
        for c in sorted(curve, reverse=True)
    ]
    return scores
