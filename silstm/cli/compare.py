"""`silstm compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from silstm.cli import options
from silstm.cli.display import log
from silstm.cli.output import check_report
from silstm.errors import UsageError
from silstm.formats.spans.markup import escape, join_intents

if TYPE_CHECKING:
    from silstm.evaluation import Change

BUILTIN = "builtin"


def compare(
    data: Annotated[
        list[str],
        Option(metavar="PATH", help="Labelled turns, or a log; - is standard input. Repeatable."),
    ],
    model: Annotated[
        list[str], Option(metavar="builtin|DIR", help="Twice: the old model, then the new one.")
    ],
    thesauri: options.Thesauri = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write comparison.json and comparison.html here.")
    ] = None,
    corrector: options.Corrector = None,
    device: options.ParseDevice = "cpu",
) -> None:
    """Show what a new model fixes and breaks, or where it differs from the old one on a log."""
    from rich.console import Console

    from silstm.evaluation import compare_models, comparison_summary, write_comparison

    if len(model) != 2:
        raise UsageError(
            f"give two models, as --model OLD --model NEW; the built-in one is called {BUILTIN}"
        )
    check_report(report)
    old, new = (
        options.load(
            None if name == BUILTIN else name, thesauri, rules, wake_word, corrector, device
        )
        for name in model
    )
    comparison = compare_models(old, new, data, on_difference=_print_difference)
    # A log's differences take standard output.
    Console(stderr=not comparison.figures["labelled"]).print(comparison_summary(comparison))
    if report:
        write_comparison(comparison, report, names=(model[0], model[1]))
        log.info("Wrote %s and %s", report / "comparison.json", report / "comparison.html")


def _print_difference(change: "Change") -> None:
    from silstm.evaluation.terminal import printable

    text = change.example.text
    cells = [escape(change.example.session or ""), escape(text)]
    for labels in (change.old, change.new):
        cells += [join_intents(labels.intents), labels.marked(text)]
    print("\t".join(map(printable, cells)))
