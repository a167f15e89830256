"""metrics.json and report.html."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from silstm.evaluation import wording
from silstm.evaluation.cards import Card, Tag, card, histories
from silstm.evaluation.faults import confused, faults, labels_in
from silstm.evaluation.judging import Verdict
from silstm.evaluation.metrics import corrections
from silstm.evaluation.rendering import render, write_pair
from silstm.evaluation.scoring import Evaluation
from silstm.files import StrPath

MATRIX_INTENTS = 40


class Confusion(NamedTuple):
    """A cell off the matrix's diagonal."""

    times: int
    gold: int
    predicted: int


def write_report(
    evaluation: Evaluation, folder: StrPath, *, sources: Iterable[StrPath] = ()
) -> None:
    """Write metrics.json and report.html, each whole or not at all. Other files stay.

    They are no more readable than the gold data's files, nor than any other `sources`.
    """
    sources = [*sources, *(verdict.gold.path for verdict in evaluation.verdicts)]
    write_pair(
        folder, "metrics.json", evaluation.metrics, "report.html", _page(evaluation), sources
    )


def _page(evaluation: Evaluation) -> str:
    metrics, verdicts = evaluation.metrics, evaluation.verdicts
    matrix = metrics["intent_confusion"]["matrix"]
    cards = list(_cards(verdicts, evaluation.out_of_scope))
    return render(
        "report.html",
        metrics=metrics,
        wording=wording,
        files=wording.file_names(v.gold.path for v in verdicts),
        shown_intents=_most_confused(matrix),
        confusions=_confusions(matrix),
        changes=_changes(verdicts) if "correction" in metrics else [],
        mistakes=sum(not verdict.right for verdict in verdicts),
        cards=cards,
        tags={tag for each in cards for tag in each["tags"]},
    )


def _cards(verdicts: Sequence[Verdict], no_intent: str) -> Iterator[Card]:
    """The wrong turns, and the right ones whose spans still count against a slot."""
    for verdict, history in zip(verdicts, histories(verdicts), strict=True):
        gold, predicted = verdict.expected, verdict.predicted
        tags: set[Tag] = {*labels_in(faults(verdict))}
        if verdict.right and not tags:
            continue
        tags |= {("cell", *cell) for cell in confused(gold.intents, predicted.intents, no_intent)}
        if verdict.gold.kind and not verdict.right:
            tags.add(("kind", verdict.gold.kind))
        sides = {"gold": gold, "predicted": predicted}
        kind = verdict.mistake or "span"
        yield card(verdict.gold, kind, sides, tags, history, verdict.parse_confidence)


def _changes(verdicts: Sequence[Verdict]) -> list[tuple[tuple[Any, ...], int]]:
    """Each distinct correction with its count: failures before successes, commonest first."""
    changes = Counter(
        (c.outcome, c.gold.name, c.heard, c.gold.value, c.value or "")
        for verdict in verdicts
        if verdict.scores_slots
        for c in corrections(verdict)
        if c.outcome != "kept"
    )
    return sorted(changes.most_common(), key=lambda change: change[0][0] == "corrected")


def _confusions(matrix: list[list[int]]) -> list[Confusion]:
    cells = [
        Confusion(times, gold, predicted)
        for gold, row in enumerate(matrix)
        for predicted, times in enumerate(row)
        if times and gold != predicted
    ]
    return sorted(cells, key=lambda cell: -cell.times)


def _most_confused(matrix: list[list[int]]) -> list[int]:
    """The rows to show: a matrix of hundreds of intents is neither readable nor quick."""
    errors = [sum(row) + sum(r[i] for r in matrix) - 2 * row[i] for i, row in enumerate(matrix)]
    return sorted(range(len(matrix)), key=lambda i: -errors[i])[:MATRIX_INTENTS]
