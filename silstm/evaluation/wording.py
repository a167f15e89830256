"""The names and remarks that the terminal summary and the report share."""

from collections.abc import Iterable
from math import isclose
from pathlib import Path
from typing import Any, NamedTuple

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
    "incomplete_turns": "Turns with an incomplete request, which gives no tool call",
}
_LESS_IS_BETTER = {"parse_calibration_error"}
ORIGIN_COLUMNS = ("Argument's origin", "Predicted", "Right, %")
KIND_COLUMNS = ("Kind of turn", "Turns", "Right, %")
THRESHOLD_COLUMNS = ("Wholly right", "Threshold", "Turns answered, %")
CORRECTION_COLUMNS = ("Changed rightly", "Changed wrongly", "Left alone")


class Moved(NamedTuple):
    """A row of a comparison. `verdict` is better, worse, or empty for no change."""

    name: str
    counts: tuple[int, ...]
    old: str
    new: str
    change: str
    verdict: str


class Changes(NamedTuple):
    """A table of a comparison. Its rows open the turns that are tagged (`tag`, name)."""

    title: str
    tag: str
    columns: tuple[str, ...]
    rows: list[Moved]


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


def origins(metrics: dict[str, Any]) -> dict[str, tuple[int, str]]:
    """Rows under `ORIGIN_COLUMNS`; none unless a model predicted arguments."""
    rows = metrics.get("argument_origins", {})
    return {origin: (row["predicted"], percent(row["precision"])) for origin, row in rows.items()}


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


def score_changes(figures: dict[str, Any]) -> Changes:
    """The headline scores of either model."""
    old, new = figures["old"], figures["new"]
    shown = headlines(old) | headlines(new)
    rows = [
        _moved(title, (), old[key], new[key], sign=-1 if key in _LESS_IS_BETTER else 1)
        for key, title in _HEADLINES.items()
        if title in shown and key in old and key in new
    ]
    return Changes("Scores", "score", ("Score", "Old, %", "New, %", "Change"), rows)


def label_changes(figures: dict[str, Any]) -> list[Changes]:
    """A table each for intents, slots, arguments and kinds of turn, if the data has them."""
    old, new = figures["old"], figures["new"]
    tables = []
    for noun in ("intent", "slot", "argument"):
        before, after = old.get(f"{noun}s", {}), new.get(f"{noun}s", {})
        counted = ("fixed", "broken") if noun == "intent" else ()
        rows = []
        for name, row in sorted((before | after).items()):
            turns = figures["intents"].get(name, {})
            counts = (row["support"], *(turns.get(key, 0) for key in counted))
            f1 = (side[name]["f1"] if name in side else 0.0 for side in (before, after))
            rows.append(_moved(name, counts, *f1))
        columns = (noun.title(), "Gold", *map(str.title, counted), "Old F1", "New F1", "Change")
        tables.append(Changes(f"{noun.title()}s", noun, columns, rows))
    rows = [
        _moved(kind, (row["turns"],), old["kinds"][kind]["accuracy"], row["accuracy"])
        for kind, row in new.get("kinds", {}).items()
    ]
    columns = ("Kind of turn", "Turns", "Old, %", "New, %", "Change")
    tables.append(Changes("Kinds of turn", "kind", columns, rows))
    return [table._replace(rows=sorted(table.rows, key=_rank)) for table in tables if table.rows]


def has_moved(row: Moved) -> bool:
    """Whether its score changed, or any of its turns was fixed or broken."""
    return bool(row.verdict) or any(row.counts[1:])


def _rank(row: Moved) -> tuple[bool, float, int]:
    """The greatest loss comes first, and what did not move comes last."""
    fixed, broken = row.counts[1:] or (0, 0)
    return not has_moved(row), float(row.change), fixed - broken


def _moved(name: str, counts: tuple[int, ...], old: float, new: float, *, sign: int = 1) -> Moved:
    verdict = "" if isclose(old, new) else "better" if sign * (new - old) > 0 else "worse"
    change = f"{100 * (new - old):+.2f}" if verdict else "0.00"
    return Moved(name, counts, percent(old), percent(new), change, verdict)


def remarks(metrics: dict[str, Any]) -> list[str]:
    return [f"{remark}: {metrics[key]:,}." for key, remark in _REMARKS.items() if metrics.get(key)]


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
