"""`silstm score`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from silstm.cli import dialog_options, options
from silstm.cli.display import show_scores
from silstm.cli.output import check_report
from silstm.formats import read_corpus


def score(
    gold: Annotated[Path, Option(metavar="FILE", help="The labelled turns.")],
    predicted: Annotated[
        Path, Option(metavar="FILE", help="A system's parses of the same turns, in the same order.")
    ],
    out_of_scope: Annotated[
        str, Option(metavar="INTENT", help="The label of speech that belongs to no intent.")
    ] = "OTHERS",
    arguments: dialog_options.Arguments = None,
    report: options.Report = None,
) -> None:
    """Score any system's predictions against gold labels."""
    from silstm.evaluation import compare

    check_report(report)
    labelled, parses = read_corpus([gold]), read_corpus([predicted], lenient=True)
    scored = dialog_options.names(arguments)
    evaluation = compare(
        labelled, parses.examples, out_of_scope=out_of_scope or None, arguments=scored
    )
    show_scores(evaluation, report, gold, predicted)
