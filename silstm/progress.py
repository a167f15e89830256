"""Progress bars for long work, on standard error."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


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
