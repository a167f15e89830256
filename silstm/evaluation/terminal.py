"""The scores as tables for the terminal."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from silstm.evaluation import wording
from silstm.evaluation.comparison import Comparison
from silstm.evaluation.labels import Labels
from silstm.evaluation.rendering import percent
from silstm.evaluation.scoring import Evaluation
from silstm.runtime.explanations.calls import request_text

if TYPE_CHECKING:
    from rich.console import RenderableType

LISTED_TURNS = 10
LISTED_INTENT_CHANGES = 20
_COLOURS = {"better": "green", "worse": "red", "": "dim"}


def summary(evaluation: Evaluation) -> "RenderableType":
    """A Rich renderable. The headline scores come last, so that they stay on the screen."""
    from rich.console import Group
    from rich.text import Text

    metrics = evaluation.metrics
    parts = [_scores("Intent", metrics["intents"])]
    for title, key in (("Slot", "slots"), ("Argument", "arguments")):
        if metrics.get(key):
            parts.append(_scores(title, metrics[key]))
    if origins := wording.origins(metrics):
        parts.append(_table(wording.ORIGIN_COLUMNS, origins))
    if kinds := wording.kinds(metrics):
        parts.append(_table(wording.KIND_COLUMNS, kinds))
    if matrix := wording.correction_matrix(metrics):
        parts.append(_table(("Slot value", *wording.CORRECTION_COLUMNS), matrix))
        parts.append(_scores("", {"Correction": metrics["correction"]}))
    if thresholds := wording.thresholds(metrics):
        parts += [_table(wording.THRESHOLD_COLUMNS, thresholds), Text(wording.when_sure(metrics))]
    scores = {title: [percent(score)] for title, score in wording.headlines(metrics).items()}
    parts.append(_table((f"Turns: {metrics['turns']:,}", "%"), scores))
    return Group(*parts, *map(Text, wording.remarks(metrics)))


def comparison_summary(comparison: Comparison) -> "RenderableType":
    """A Rich renderable, with the conclusion last."""
    from rich.console import Group
    from rich.text import Text

    figures = comparison.figures
    parts: list[RenderableType] = []
    if figures["labelled"]:
        parts += [Text(printable(line)) for line in _changed_turns(comparison)]
        for table in wording.label_changes(figures):
            if moved := list(filter(wording.has_moved, table.rows)):
                parts.append(_changes(table.columns, moved))
        scores = wording.score_changes(figures)
        parts.append(_changes((f"Turns: {figures['turns']:,}", *scores.columns[1:]), scores.rows))
    elif moves := figures["intent_changes"][:LISTED_INTENT_CHANGES]:
        rows = {f"{move['old']} → {move['new']}": [move["turns"]] for move in moves}
        parts.append(_table(("Old intent → new intent", "Turns"), rows))
    return Group(*parts, Text(wording.conclusion(figures)))


def printable(text: str) -> str:
    """The user's text, with nothing that a terminal would take for a control sequence."""
    return "".join(c if c.isprintable() or c == "\u3000" else repr(c)[1:-1] for c in text)


def requests_text(labels: Labels) -> str:
    """The calls, with their arguments' origins, or the intents where arguments do not count."""
    has_origins = labels.arguments is not None and labels.parsed
    return " + ".join(map(request_text, labels.parsed) if has_origins else labels.calls())


def _changed_turns(comparison: Comparison) -> Iterator[str]:
    def reading(text: str, labels: Labels) -> str:
        return f"{requests_text(labels)}  {labels.marked(text)}"

    for kind in ("fixed", "broken"):
        changes = [change for change in comparison.changes if change.kind == kind]
        for change in changes[:LISTED_TURNS]:
            example = change.example
            yield f"{kind.capitalize()}: {example.path}, line {example.line}"
            yield f"  old  {reading(example.text, change.old)}"
            yield f"  new  {reading(example.text, change.new)}"
        if len(changes) > LISTED_TURNS:
            yield f"... and {len(changes) - LISTED_TURNS:,} more {kind}; the report lists them all."


def _changes(header: tuple[str, ...], rows: Iterable[wording.Moved]) -> "RenderableType":
    cells = {
        name: (*counts, old, new, f"[{_COLOURS[verdict]}]{change} {verdict:6}[/]")
        for name, counts, old, new, change, verdict in rows
    }
    return _table(header, cells)


def _scores(title: str, rows: Mapping[str, Mapping[str, float]]) -> "RenderableType":
    cells = {
        name: (*(percent(row[key]) for key in ("precision", "recall", "f1")), row["support"])
        for name, row in rows.items()
    }
    return _table((title, "Precision", "Recall", "F1", "Gold"), cells)


def _table(header: tuple[str, ...], rows: Mapping[str, Iterable[object]]) -> "RenderableType":
    from rich.box import ROUNDED
    from rich.table import Column, Table
    from rich.text import Text

    figures = [Column(title, justify="right") for title in header[1:]]
    table = Table(Column(header[0], overflow="fold"), *figures, box=ROUNDED, border_style="dim")
    for name, cells in rows.items():
        # Text keeps a label from being read as Rich markup.
        table.add_row(Text(printable(name)), *map(str, cells))
    return table
