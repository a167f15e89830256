"""comparison.json and comparison.html."""

from typing import Any

from silstm.evaluation import wording
from silstm.evaluation.cards import Tag, card
from silstm.evaluation.comparison import Change, Comparison
from silstm.evaluation.labels import Labels
from silstm.evaluation.rendering import render, write_pair
from silstm.files import StrPath


def write_comparison(
    comparison: Comparison, folder: StrPath, *, names: tuple[str, str] | None = None
) -> None:
    """Write comparison.json and comparison.html. `names` are the old and the new model's."""
    ordered = sorted(comparison.changes, key=lambda c: (c.kind != "broken", c.kind == "changed"))
    cards = [card(c.example, c.kind, _sides(c), _tags(c), c.history) for c in ordered]
    page = render(
        "comparison.html",
        figures=comparison.figures,
        names=names,
        wording=wording,
        labels=sorted({name for c in cards for side in c["sides"] for name in side["intents"]}),
        cards=cards,
        tags={tag for each in cards for tag in each["tags"]},
    )
    changes = [_record(change) for change in comparison.changes]
    figures = {"models": names, **comparison.figures, "changes": changes}
    sources = [*comparison.sources, *(change.example.path for change in comparison.changes)]
    write_pair(folder, "comparison.json", figures, "comparison.html", page, sources)


def _sides(change: Change) -> dict[str, Labels]:
    gold = {"gold": change.gold} if change.gold else {}
    return {**gold, "old": change.old, "new": change.new}


def _tags(change: Change) -> set[Tag]:
    if change.kind == "intent":
        return {("move", change.old.joined(), change.new.joined())}
    if change.example.kind and change.kind in ("fixed", "broken"):
        return {*change.moved, ("kind", change.example.kind)}
    return {*change.moved}


def _record(change: Change) -> dict[str, Any]:
    example = change.example
    sides = {
        title: {
            "intents": labels.intents,
            "slots": [span._asdict() for span in labels.spans],
            "arguments": labels.arguments,
        }
        for title, labels in _sides(change).items()
    }
    place = {"path": example.path, "line": example.line, "session": example.session}
    return {"kind": change.kind, "text": example.text, **place, **sides}
