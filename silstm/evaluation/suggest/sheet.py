"""Suggestions as the rows of a sheet, labelled with the model's own parses."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from silstm.evaluation.labels import Labels
from silstm.evaluation.suggest.candidates import Suggestion
from silstm.files import StrPath, replacing
from silstm.formats.spans.markup import escape, join_intents
from silstm.formats.spans.notations import NONE
from silstm.formats.tabular.sheets import Cell, check_suffix, write_sheet

_OTHER_INTENTS = 2
_WORTH_NAMING = 0.01  # an intent's probability


def _labelled(session: str, text: str, labels: Labels) -> list[Cell]:
    return [session, escape(text), join_intents(labels.intents), labels.marked(text), ""]


def _rows(pick: Suggestion, number: int) -> Iterator[list[Cell]]:
    session = NONE if pick.context is None else f"s{number}"
    for earlier in pick.context or ():
        yield [*_labelled(session, earlier.text, earlier.labels), "", "", "", ""]
    turn = pick.turn
    others = [
        n or NONE for n, chance in turn.ranking if n != turn.intent and chance >= _WORTH_NAMING
    ]
    yield [
        *_labelled(session, turn.text, pick.labels),
        round(float(turn.parse_confidence), 2),
        pick.count,
        escape("  ".join(others[:_OTHER_INTENTS])),
        escape(pick.history[-1].text) if pick.history else "",
    ]


def write_suggestions(picks: Sequence[Suggestion], path: StrPath, *, mode: int = 0o666) -> None:
    """Write an .xlsx, .csv or .tsv file, with no permissions beyond `mode`."""
    check_suffix(path)
    rows = (row for number, pick in enumerate(picks, 1) for row in _rows(pick, number))
    with replacing(path, mode=mode) as draft:
        write_sheet(rows, draft, Path(path).suffix)
