"""The names and remarks that the terminal summary and the report share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from silstm.evaluation.confidence import SURE, TARGETS
from silstm.evaluation.rendering import percent

_HEADLINES = {
    "joint_accuracy": "Joint accuracy",
    "call_accuracy": "Call accuracy",
    "follow_up_accuracy": "Follow-ups right",
    "conversation_accuracy": "Conversations wholly right",
    "intent_accuracy": "Intent accuracy",
    "macro_f1": "Macro F1",
    "slot_f1": "Slot F1",
    "argument_f1": "Argument F1",
    "request_count_accuracy": "Several requests counted right",
    "single_requests_whole": "Single requests left whole",
    "parse_calibration_error": "Calibration error",
}
_REMARKS = {
    "unparsed_turns": "Turns that were not parsed, counted as wrong",
    "unknown_intent_turns": "Turns with an intent that the gold data lacks, read as out of scope",
}
CHANGE_COLUMNS = ("Old, %", "New, %", "Change")
KIND_COLUMNS = ("Kind of turn", "Turns", "Right, %")
THRESHOLD_COLUMNS = ("Joint accuracy", "Threshold", "Turns answered, %")
CORRECTION_COLUMNS = ("Changed rightly", "Changed wrongly", "Left alone")


def headlines(metrics: dict[str, Any]) -> dict[str, float]:
    shown = {key: metrics[key] for key in _HEADLINES if key in metrics}
    if not metrics["multi_request_turns"] and shown.get("single_requests_whole") == 1:
        del shown["single_requests_whole"]  # no turn, gold or predicted, has several requests
    if metrics.get("call_turns") == metrics["turns"]:
        del shown["joint_accuracy"]  # it is the call accuracy
    return {_HEADLINES[key]: score for key, score in shown.items()}


def thresholds(metrics: dict[str, Any]) -> dict[str, tuple[str, str]]:
    """Rows under `THRESHOLD_COLUMNS`; none for predictions that have no confidences."""
    return {
        f"{target}%": (
            "none" if (threshold := metrics[f"threshold_at_{target}"]) is None else str(threshold),
            percent(metrics[f"answered_at_{target}"]),
        )
        for target in TARGETS
        if "coverage" in metrics
    }


def when_sure(metrics: dict[str, Any]) -> str:
    if not metrics["sure_turns"]:
        return f"No turn has a parse confidence of {SURE} or more."
    sentence = (
        f"Turns with a parse confidence of {SURE} or more: {metrics['sure_turns']:,}, "
        f"of which {percent(metrics['accuracy_when_sure'])}% are wholly right."
    )
    if metrics.get("sure_follow_ups"):
        sentence += (
            f" Follow-ups among them: {metrics['sure_follow_ups']:,}, "
            f"of which {percent(metrics['follow_up_accuracy_when_sure'])}%."
        )
    return sentence


def kinds(metrics: dict[str, Any]) -> dict[str, tuple[int, str]]:
    """Rows under `KIND_COLUMNS`; none if the data names no kinds."""
    rows = metrics.get("kinds", {})
    return {kind: (row["turns"], percent(row["accuracy"])) for kind, row in rows.items()}


def file_names(paths: Iterable[str]) -> list[str]:
    return [Path(path).name for path in dict.fromkeys(paths) if path]


def conclusion(figures: dict[str, Any]) -> str:
    """A comparison in one sentence."""
    if not figures["labelled"]:
        return f"The models differ on {figures['differing']:,} of {figures['turns']:,} turns."
    counts = f"Turns fixed: {figures['fixed']:,}. Turns broken: {figures['broken']:,}."
    p = "p < 0.001" if figures["p_value"] < 0.001 else f"p = {figures['p_value']:.3f}"
    evidence = f"{p}; sessions with a net change: {figures['changed_sessions']:,}"
    if not figures["significant"]:
        return f"{counts} The difference could be noise ({evidence})."
    direction = "better" if figures["fixed"] > figures["broken"] else "worse"
    return f"{counts} The new model is {direction}, by more than noise ({evidence})."


def score_changes(figures: dict[str, Any]) -> dict[str, tuple[str, str, str]]:
    """Rows under `CHANGE_COLUMNS`, for the headline scores of either model."""
    old, new = figures["old"], figures["new"]
    shown = headlines(old) | headlines(new)
    return {
        title: change(old[key], new[key])
        for key, title in _HEADLINES.items()
        if title in shown and key in old and key in new
    }


def change(old: float, new: float) -> tuple[str, str, str]:
    return percent(old), percent(new), f"{100 * (new - old):+.2f}"


def remarks(metrics: dict[str, Any]) -> list[str]:
    return [f"{remark}: {metrics[key]:,}." for key, remark in _REMARKS.items() if metrics[key]]


def correction_matrix(metrics: dict[str, Any]) -> dict[str, tuple[int | str, ...]]:
    """Rows under `CORRECTION_COLUMNS`; none if no value was changed and none needed it."""
    correction = metrics.get("correction")
    if not correction or not correction["support"] + correction["predicted"]:
        return {}
    n = correction["confusion"]
    return {
        "Misheard": (n["corrected"], n["miscorrected"], n["missed"]),
        "Heard right": ("–", n["spoiled"], n["kept"]),
    }
