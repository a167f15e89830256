"""`silstm fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def fetch(
    name: Annotated[
        str,
        Argument(metavar="NAME", help="nlpcc2018, atis, snips, mixatis_clean or mixsnips_clean."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The corpus goes in DIR/NAME.")] = Path("data"),
) -> None:
    """Download a public corpus from a pinned address, and verify its checksums."""
    from silstm.formats.fetch import fetch as download

    print(download(name, out))
