"""`silstm compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Option

from silstm.cli import dialog_options, options
from silstm.cli.display import log
from silstm.cli.output import check_report
from silstm.errors import UsageError
from silstm.formats.spans.markup import escape, join_intents
from silstm.types import Rule

if TYPE_CHECKING:
    from silstm.evaluation import Change

BUILTIN = "builtin"

_ONE_SIDE = "For that side alone, in place of the option for both."
OwnRules = Annotated[list[Path] | None, Option(metavar="FILE", help=_ONE_SIDE)]
OwnThesauri = Annotated[Path | None, Option(metavar="DIR", help=_ONE_SIDE)]
OwnCorrector = Annotated[Rule | None, Option(help=_ONE_SIDE)]


class Side(NamedTuple):
    """A model, and the options that it alone is loaded with."""

    model: str
    rules: list[Path] | None
    thesauri: Path | None
    corrector: Rule | None

    def __str__(self) -> str:
        own = [*(self.rules or ()), self.thesauri, self.corrector]
        return " + ".join(map(str, filter(None, [self.model, *own])))


def compare(
    data: Annotated[
        list[str],
        Option(metavar="PATH", help="Labelled turns, or a log; - is standard input. Repeatable."),
    ],
    model: Annotated[
        list[str] | None,
        Option(metavar="builtin|DIR", help="The old model, then the new one; or once, for both."),
    ] = None,
    thesauri: options.Thesauri = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    old_rules: OwnRules = None,
    new_rules: OwnRules = None,
    old_thesauri: OwnThesauri = None,
    new_thesauri: OwnThesauri = None,
    old_corrector: OwnCorrector = None,
    new_corrector: OwnCorrector = None,
    now: dialog_options.Now = None,
    arguments: dialog_options.Arguments = None,
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write comparison.json and comparison.html here.")
    ] = None,
    corrector: options.Corrector = None,
    device: options.ParseDevice = "cpu",
) -> None:
    """Show what a new model fixes and breaks, or where it differs from the old one on a log."""
    from rich.console import Console

    from silstm.evaluation import compare_models, comparison_summary, write_comparison

    models = model or [BUILTIN]
    sides = (
        Side(models[0], old_rules, old_thesauri, old_corrector),
        Side(models[-1], new_rules, new_thesauri, new_corrector),
    )
    if len(models) > 2 or (len(models) == 1 and sides[0] == sides[1]):
        raise UsageError(
            f"give two models, as --model OLD --model NEW (the built-in one is called {BUILTIN}), "
            "or one model and what differs, such as --new-rules FILE or --new-thesauri DIR"
        )
    check_report(report)
    old, new = (
        options.load(
            None if side.model == BUILTIN else side.model,
            side.thesauri or thesauri,
            side.rules or rules,
            wake_word,
            side.corrector or corrector,
            device,
        )
        for side in sides
    )
    comparison = compare_models(
        old,
        new,
        data,
        now=now,
        arguments=dialog_options.names(arguments),
        on_difference=_print_difference,
    )
    # A log's differences take standard output.
    Console(stderr=not comparison.figures["labelled"]).print(comparison_summary(comparison))
    if report:
        write_comparison(comparison, report, names=(str(sides[0]), str(sides[1])))
        log.info("Wrote %s and %s", report / "comparison.json", report / "comparison.html")


def _print_difference(change: "Change") -> None:
    from silstm.evaluation.terminal import printable, requests_text

    text = change.example.text
    cells = [escape(change.example.session or ""), escape(text)]
    for labels in (change.old, change.new):
        cells += [join_intents(labels.intents), labels.marked(text)]
    if change.kind == "argument":  # the markup is the same
        cells += [escape(requests_text(labels)) for labels in (change.old, change.new)]
    print("\t".join(map(printable, cells)))
