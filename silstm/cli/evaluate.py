"""`silstm evaluate`."""

from typing import Annotated

from typer import Exit, Option

import silstm
from silstm.cli import dialog_options, options
from silstm.cli.display import log, show_scores
from silstm.cli.output import check_report
from silstm.errors import UsageError

UNDER_FLOOR = 1


def evaluate(
    data: options.Data,
    model: options.Model = None,
    thesauri: options.Thesauri = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    report: options.Report = None,
    now: dialog_options.Now = None,
    arguments: dialog_options.Arguments = None,
    corrector: options.Corrector = None,
    device: options.Device = "auto",
    folds: Annotated[
        int | None,
        Option(metavar="K", min=2, help="Cross-validate by session: train K models on the data."),
    ] = None,
    config: options.Config = "default",
    base: options.Base = None,
    seed: options.Seed = 0,
    fail_under: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=VALUE",
            help="Exit with status 1 if a score is lower, as in joint_accuracy=0.9. Repeatable.",
        ),
    ] = None,
) -> None:
    """Score a model on labelled data, or cross-validate a config on it with --folds."""
    from silstm.evaluation.floors import Floor
    from silstm.formats import read_corpus

    floors = [Floor.parse(given) for given in fail_under or ()]
    check_report(report)
    if folds and (model or corrector or rules or wake_word):
        raise UsageError(
            "--folds trains models of its own, so --model, --corrector, --rules and --wake-word "
            "do not apply; choose them with --config, or extend a model with --base"
        )
    if folds and (now or arguments):
        raise UsageError("--now and --arguments apply to one model; drop them, or --folds")
    if folds:
        evaluation = silstm.cross_validate(
            data, folds, thesauri=thesauri, config=config, base=base, seed=seed, device=device
        )
    elif (config, base, seed) != ("default", None, 0):
        raise UsageError(
            "--config, --base and --seed are for training; add --folds K, or drop them"
        )
    else:
        where = "cpu" if device == "auto" else device
        nlu = options.load(model, thesauri, rules, wake_word, corrector, where)
        gold = read_corpus(data)
        labels = {intent for example in gold.examples for intent in example.intents or ()}
        if not model and labels and labels.isdisjoint(set(nlu.intents) - {nlu.out_of_scope}):
            log.warning("The built-in model has none of these intents; give yours with --model")
        evaluation = silstm.evaluate(nlu, gold, now=now, arguments=dialog_options.names(arguments))
    show_scores(evaluation, report, *data)
    failures = [failure for floor in floors if (failure := floor.failure(evaluation.metrics))]
    for failure in failures:
        log.error("%s", failure)
    if failures:
        raise Exit(UNDER_FLOOR)
