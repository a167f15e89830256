"""The command line: a module a command. Heavy imports wait inside the commands that need them."""

import signal
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

import silstm
from silstm.cli import options
from silstm.cli.display import reporting
from silstm.files import text_encoding

# Each names a module here, and the function in it.
COMMANDS = (
    "parse",
    "chat",
    "train",
    "evaluate",
    "score",
    "compare",
    "suggest",
    "explain",
    "relevance",
    "fetch",
    "serve",
)
_READS_NO_TEXT = {"fetch"}


def _with_encoding(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the option --encoding, which holds for every file that it reads."""

    @wraps(command)
    def run(*args: Any, encoding: str | None = None, **kwargs: Any) -> None:
        with text_encoding(encoding):
            command(*args, **kwargs)

    own = signature(command)
    added = Parameter("encoding", Parameter.KEYWORD_ONLY, default=None, annotation=options.Encoding)
    run.__signature__ = own.replace(parameters=[*own.parameters.values(), added])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | {"encoding": options.Encoding}
    return run


def _show_version(asked: bool) -> None:
    if asked:
        print("silstm", silstm.__version__)
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """The options that come before a command."""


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
        command = getattr(import_module(f"silstm.cli.{name}"), name)
        app.command(name)(reporting(command if name in _READS_NO_TEXT else _with_encoding(command)))
    if not only:
        app.callback()(_program)
    return app


def main(only: str | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Leave through the `finally` blocks, which remove half-written files and stop workers.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    build_app(only)()
