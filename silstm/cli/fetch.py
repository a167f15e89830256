"""`silstm fetch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def fetch(
    name: Annotated[
        str,
        Argument(
            metavar="NAME", help="nlpcc2018, atis, snips, mixatis_clean, mixsnips_clean or text."
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The corpus goes in DIR/NAME.")] = Path("data"),
    mirror: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Takes the place of https://raw.githubusercontent.com."),
    ] = None,
) -> None:
    """Download a public corpus from a pinned address, and verify its checksums."""
    from silstm.formats.corpora.fetch import fetch as download

    print(download(name, out, mirror=mirror))
