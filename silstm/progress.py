"""Progress bars and notices, on standard error."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
log = logging.getLogger("silstm")


def track(
    items: Iterable[T], description: str, total: int | None = None, *, announce: bool = True
) -> Iterable[T]:
    """Yield the items under a progress bar; off a terminal, `announce` the work in one line."""
    from rich.console import Console
    from rich.progress import track as bar

    console = Console(stderr=True)
    if not console.is_terminal:
        if announce:
            console.out(f"{description}...", highlight=False)
        return items
    return bar(items, description, total=total, console=console, transient=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up each time, because a progress bar swaps it to print above itself.
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


@contextmanager
def notices() -> Iterator[None]:
    """Show the package's log from INFO up."""
    handler, level, propagate = _Notices(), log.level, log.propagate
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
        log.propagate = propagate
