"""The scores as tables for the terminal."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from silstm.evaluation import wording
from silstm.evaluation.comparison import Comparison
from silstm.evaluation.labels import Labels
from silstm.evaluation.rendering import percent
from silstm.evaluation.scoring import Evaluation

if TYPE_CHECKING:
    from rich.console import RenderableType

LISTED_TURNS = 10
LISTED_INTENT_CHANGES = 20


def summary(evaluation: Evaluation) -> "RenderableType":
    """A Rich renderable. The headline scores come last, so that they stay on the screen."""
    from rich.console import Group
    from rich.text import Text

    metrics = evaluation.metrics
    parts = [_scores("Intent", metrics["intents"])]
    for title, key in (("Slot", "slots"), ("Argument", "arguments")):
        if metrics.get(key):
            parts.append(_scores(title, metrics[key]))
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
        intents = {
            name: (
                row["turns"],
                row["fixed"],
                row["broken"],
                *wording.change(row["old"], row["new"]),
            )
            for name, row in figures["intents"].items()
            if row["fixed"] or row["broken"]
        }
        if intents:
            columns = ("Intent", "Turns", "Fixed", "Broken", *wording.CHANGE_COLUMNS)
            parts.append(_table(columns, intents))
        header = (f"Turns: {figures['turns']:,}", *wording.CHANGE_COLUMNS)
        parts.append(_table(header, wording.score_changes(figures)))
    elif moves := figures["intent_changes"][:LISTED_INTENT_CHANGES]:
        rows = {f"{move['old']} → {move['new']}": [move["turns"]] for move in moves}
        parts.append(_table(("Old intent → new intent", "Turns"), rows))
    return Group(*parts, Text(wording.conclusion(figures)))


def printable(text: str) -> str:
    """The user's text, with nothing that a terminal would take for a control sequence."""
    return "".join(c if c.isprintable() or c == "\u3000" else repr(c)[1:-1] for c in text)


def _changed_turns(comparison: Comparison) -> Iterator[str]:
    def reading(text: str, labels: Labels) -> str:
        return f"{' + '.join(labels.intents)}  {labels.marked(text)}"

    for kind in ("fixed", "broken"):
        changes = [change for change in comparison.changes if change.kind == kind]
        for change in changes[:LISTED_TURNS]:
            example = change.example
            yield f"{kind.capitalize()}: {example.path}, line {example.line}"
            yield f"  old  {reading(example.text, change.old)}"
            yield f"  new  {reading(example.text, change.new)}"
        if len(changes) > LISTED_TURNS:
            yield f"... and {len(changes) - LISTED_TURNS:,} more {kind}; the report lists them all."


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
