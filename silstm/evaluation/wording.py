"""The names and remarks that the terminal summary and the report share."""

from typing import Any

_HEADLINES = {
    "joint_accuracy": "Joint accuracy",
    "intent_accuracy": "Intent accuracy",
    "macro_f1": "Macro F1",
    "slot_f1": "Slot F1",
    "expected_calibration_error": "Calibration error",
}
_REMARKS = {
    "unparsed_turns": "Turns that were not parsed, counted as wrong",
    "unknown_intent_turns": "Turns with an intent that the gold data lacks, read as out of scope",
}
CORRECTION_COLUMNS = ("Changed rightly", "Changed wrongly", "Left alone")


def headlines(metrics: dict[str, Any]) -> dict[str, float]:
    return {title: metrics[key] for key, title in _HEADLINES.items() if key in metrics}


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
