"""What every command says on standard error, and the status with which it exits."""

import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, ParamSpec

import typer

from silstm.errors import SilstmError
from silstm.files import StrPath
from silstm.progress import notices
from silstm.types import Intent, Turn

if TYPE_CHECKING:
    from silstm.evaluation import Evaluation

P = ParamSpec("P")
log = logging.getLogger("silstm")

SOME_UNPARSED, USER_ERROR, INTERRUPTED, BROKEN_PIPE = 1, 2, 130, 141


def reporting(command: Callable[P, None]) -> Callable[P, None]:
    """Give a command its notices, and turn the ways it can be stopped into exit statuses."""

    @wraps(command)
    def run(*args: P.args, **kwargs: P.kwargs) -> None:
        with notices():
            try:
                command(*args, **kwargs)
                sys.stdout.flush()
            except SilstmError as error:
                log.error("%s", error)
                raise typer.Exit(USER_ERROR) from None
            except KeyboardInterrupt:
                log.info("Interrupted.")
                raise typer.Exit(INTERRUPTED) from None
            except BrokenPipeError:
                # The reader has left, as `head` does, but Python would flush again at exit.
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                raise typer.Exit(BROKEN_PIPE) from None

    return run


@contextmanager
def counting(description: str, *, shown: bool) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the number of turns done so far, and shows it if `shown`."""
    if not shown:
        yield lambda _: None
    elif not sys.stderr.isatty():
        log.info("%s...", description)
        yield lambda _: None
    else:
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn

        columns = (SpinnerColumn(), "{task.description}: {task.completed:,} turns")
        console = Console(stderr=True)
        with Progress(
            *columns, TimeElapsedColumn(), console=console, transient=True, redirect_stdout=False
        ) as progress:
            task = progress.add_task(description, total=None)
            yield lambda done: progress.update(task, completed=done)


def parse_line(turn: Turn) -> str:
    """A parse on one line. Its calls follow, where they hold more than the slots show."""
    from silstm.evaluation.terminal import printable
    from silstm.formats.writers import describe
    from silstm.runtime.explanations.calls import request_text, says_more_than_slots

    said = tuple(Intent(each.name, each.confidence, slots=each.slots) for each in turn.intents)
    line = "  ".join(describe(replace(turn, intents=said))).rstrip()
    requests = [request for request in turn.intents if request.in_scope]
    if any(map(says_more_than_slots, requests)):
        line += "  => " + " + ".join(map(request_text, requests))
    return printable(line)


def show_scores(
    evaluation: "Evaluation", report: Path | None, *sources: StrPath, stderr: bool = False
) -> None:
    from rich.console import Console

    from silstm.evaluation import summary, write_report

    Console(stderr=stderr).print(summary(evaluation))
    if report:
        write_report(evaluation, report, sources=sources)
        log.info("Wrote %s and %s", report / "metrics.json", report / "report.html")
