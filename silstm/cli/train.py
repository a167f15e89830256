"""`silstm train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import silstm
from silstm.cli import options


def train(
    data: options.Data,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    dev: Annotated[
        Path | None,
        Option(metavar="PATH", help="Validation data.  [default: sessions held out of --data]"),
    ] = None,
    tools: Annotated[
        Path | None,
        Option(metavar="FILE", help="The functions and their arguments, as OpenAI or MCP tools."),
    ] = None,
    thesauri: options.Thesauri = None,
    config: options.Config = "default",
    base: options.Base = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    teacher: Annotated[
        list[Path] | None, Option(metavar="DIR", help="A model to learn from. Repeatable.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Turns for the teachers to label. Repeatable."),
    ] = None,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY.PATH=VALUE", help="Change a config value. Repeatable."),
    ] = None,
) -> None:
    """Train a model. Run an interrupted command again to resume it."""
    silstm.train(
        data,
        out,
        dev=dev,
        tools=tools,
        thesauri=thesauri,
        config=config,
        base=base,
        seed=seed,
        device=device,
        teacher=teacher or [],
        unlabelled=unlabelled or [],
        overrides=overrides or [],
    )
