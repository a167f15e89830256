"""metrics.json and report.html."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from silstm.evaluation import wording
from silstm.evaluation.judging import Verdict
from silstm.evaluation.metrics import corrections
from silstm.evaluation.rendering import render
from silstm.evaluation.scoring import Evaluation
from silstm.files import StrPath, replacing
from silstm.types import Span

HISTORY_TURNS = 5
MATRIX_INTENTS = 40


def write_report(evaluation: Evaluation, folder: StrPath) -> None:
    """Write metrics.json and report.html, each whole or not at all. Other files stay."""
    metrics = json.dumps(evaluation.metrics, ensure_ascii=False, indent=2) + "\n"
    page = _page(evaluation)
    with (
        replacing(Path(folder, "metrics.json")) as metrics_file,
        replacing(Path(folder, "report.html")) as page_file,
    ):
        # A lone surrogate becomes its JSON escape.
        metrics_file.write_text(metrics, "utf-8", "backslashreplace")
        page_file.write_text(page, "utf-8", "backslashreplace")


def _page(evaluation: Evaluation) -> str:
    metrics, verdicts = evaluation.metrics, evaluation.verdicts
    changes = Counter(
        (c.outcome, c.gold.name, c.heard, c.gold.value, c.value or "")
        for verdict in verdicts
        for c in corrections(verdict)
        if c.outcome != "kept"
    )
    return render(
        "report.html",
        metrics=metrics,
        wording=wording,
        files=list(dict.fromkeys(Path(v.gold.path).name for v in verdicts if v.gold.path)),
        shown_intents=_most_confused(metrics["intent_confusion"]["matrix"]),
        changes=changes.most_common() if "correction" in metrics else [],
        mistakes=list(_mistakes(verdicts)),
    )


def _most_confused(matrix: list[list[int]]) -> list[int]:
    """The rows to show: a matrix of hundreds of intents is neither readable nor quick."""
    errors = [sum(row) + sum(r[i] for r in matrix) - 2 * row[i] for i, row in enumerate(matrix)]
    return sorted(sorted(range(len(matrix)), key=lambda i: -errors[i])[:MATRIX_INTENTS])


def _mistakes(verdicts: Sequence[Verdict]) -> Iterator[dict[str, Any]]:
    sessions: defaultdict[str, list[Verdict]] = defaultdict(list)
    for verdict in verdicts:
        gold = verdict.gold
        history = [] if gold.session is None else sessions[gold.session]
        if not verdict.right:
            yield {
                "kind": verdict.mistake,
                "text": gold.text,
                "session": gold.session,
                "place": f"{Path(gold.path).name}, line {gold.line}" if gold.path else None,
                "confidence": verdict.confidence and round(verdict.confidence, 3),
                "gold": _side(
                    gold.text,
                    verdict.expected.intents,
                    verdict.expected.spans,
                    verdict.predicted.spans,
                ),
                "predicted": _side(
                    gold.text,
                    verdict.predicted.intents,
                    verdict.predicted.spans,
                    verdict.expected.spans,
                ),
                "history": [
                    (v.gold.text, sorted(v.expected.intents), sorted(v.predicted.intents))
                    for v in history[-HISTORY_TURNS:]
                ],
            }
        history.append(verdict)


def _side(
    text: str, intents: Iterable[str], spans: Iterable[Span], others: Sequence[Span]
) -> dict[str, Any]:
    """The text cut at its slots. Cut here, since JavaScript does not count in code points."""
    pieces: list[str | dict[str, Any]] = []
    position = 0
    for span in spans:
        heard = text[span.start : span.end]
        slot = {"text": heard, "name": span.name, "value": span.value, "agreed": span in others}
        pieces += [text[position : span.start], slot]
        position = span.end
    return {"intents": sorted(intents), "pieces": [*pieces, text[position:]]}
