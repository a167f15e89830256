"""Scores of conversations: whole, by the kind of turn, and of the follow-ups alone."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from silstm.evaluation.confidence import SURE
from silstm.evaluation.judging import Verdict
from silstm.types import FOLLOW_UP_KINDS


def conversation_scores(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    """A score is absent where no turn could count."""
    return _whole(verdicts) | _by_kind(verdicts) | _follow_ups(verdicts)


def _whole(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    sessions: defaultdict[str, list[bool]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.gold.session is not None:
            sessions[verdict.gold.session].append(verdict.right)
    right = [all(turns) for turns in sessions.values() if len(turns) > 1]
    return {"conversations": len(right), "conversation_accuracy": fmean(right)} if right else {}


def _by_kind(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    kinds: defaultdict[str, list[bool]] = defaultdict(list)
    for verdict in verdicts:
        if verdict.gold.kind:
            kinds[verdict.gold.kind].append(verdict.right)
    rows = {
        k: {"turns": len(right), "accuracy": fmean(right)} for k, right in sorted(kinds.items())
    }
    return {"kinds": rows} if rows else {}


def _follow_ups(verdicts: Sequence[Verdict]) -> dict[str, Any]:
    turns = [verdict for verdict in verdicts if verdict.gold.kind in FOLLOW_UP_KINDS]
    if not turns:
        return {}
    scores = {"follow_ups": len(turns), "follow_up_accuracy": fmean([v.right for v in turns])}
    if any(verdict.parse_confidence is not None for verdict in turns):
        sure = [v.right for v in turns if (v.parse_confidence or 0) >= SURE]
        scores |= {"sure_follow_ups": len(sure), "follow_up_accuracy_when_sure": fmean(sure or [0])}
    return scores
