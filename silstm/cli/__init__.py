"""The command line: a module a command. Heavy imports wait inside the commands that need them."""

import signal
import sys
from importlib import import_module

import typer

from silstm.cli.display import reporting

# Each names a module here, and the function in it.
COMMANDS = ("parse", "chat", "train", "evaluate", "score", "compare", "relevance", "fetch", "serve")


def build_app(only: str | None = None) -> typer.Typer:
    """All the commands, or one as a program of its own."""
    app = typer.Typer(
        help="Intents and spelling-corrected slots for Chinese task-oriented dialog.",
        no_args_is_help=only is None,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in [only] if only else COMMANDS:
        app.command(name)(reporting(getattr(import_module(f"silstm.cli.{name}"), name)))
    return app


def main(only: str | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Leave through the `finally` blocks, which remove half-written files and stop workers.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    build_app(only)()
