"""The scores as tables for the terminal."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from silstm.evaluation.rendering import percent
from silstm.evaluation.scoring import Evaluation
from silstm.evaluation.wording import CORRECTION_COLUMNS, correction_matrix, headlines, remarks

if TYPE_CHECKING:
    from rich.console import RenderableType


def summary(evaluation: Evaluation) -> "RenderableType":
    """A Rich renderable. The headline scores come last, so that they stay on the screen."""
    from rich.console import Group
    from rich.text import Text

    metrics = evaluation.metrics
    parts = [_scores("Intent", metrics["intents"])]
    if metrics["slots"]:
        parts.append(_scores("Slot", metrics["slots"]))
    if matrix := correction_matrix(metrics):
        parts.append(_table(("Slot value", *CORRECTION_COLUMNS), matrix))
        parts.append(_scores("", {"Correction": metrics["correction"]}))
    scores = {title: [percent(score)] for title, score in headlines(metrics).items()}
    parts.append(_table((f"Turns: {metrics['turns']:,}", "%"), scores))
    return Group(*parts, *map(Text, remarks(metrics)))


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
        # A label is the user's text: neither Rich markup nor a terminal's control sequence.
        shown = "".join(c if c.isprintable() else repr(c)[1:-1] for c in name)
        table.add_row(Text(shown), *map(str, cells))
    return table
