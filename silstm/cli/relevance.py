"""`silstm relevance`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import silstm
from silstm.cli import options
from silstm.cli.output import check_output, open_output


def relevance(
    text: Annotated[str, Argument(metavar="TEXT", help="One turn.")],
    model: Annotated[Path, Option(metavar="DIR", help="A model trained with a dgm config.")],
    thesauri: options.Thesauri = None,
    output: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Draw how much each token of a turn speaks for each intent, as SVG."""
    from silstm.evaluation import relevance_svg

    check_output(output)
    picture = relevance_svg(silstm.load(model, thesauri=thesauri).relevance(text))
    with open_output(output) as out:
        out.write(picture)
