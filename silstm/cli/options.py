"""The options that several commands share, and the pipeline that they describe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from silstm.load_options import LoadOptions
from silstm.types import Rule

if TYPE_CHECKING:
    from silstm.runtime import Pipeline

Model = Annotated[
    Path | None,
    Option(metavar="DIR", help="A model folder, or a shipped model's name.  [default: builtin]"),
]
Thesauri = Annotated[
    Path | None,
    Option(metavar="DIR", help="A folder of <slot>.txt lists, which replace those of their names."),
]
Rules = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Templates that win over the model. Repeatable."),
]
WakeWords = Annotated[
    list[str] | None, Option(metavar="TEXT", help="Words to pass over in a turn. Repeatable.")
]
ContextSeconds = Annotated[
    float | None,
    Option(metavar="SECONDS", min=0, help="How far back a follow-up reaches.  [default: 120]"),
]
Corrector = Annotated[
    Rule | None, Option(help="How slot values are corrected.  [default: as the model says]")
]
ParseDevice = Annotated[Literal["cpu", "cuda"], Option(help="Where the network runs.")]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where the network runs.")]
Report = Annotated[
    Path | None, Option(metavar="DIR", help="Write metrics.json and report.html here.")
]
Data = Annotated[
    list[Path], Option(metavar="PATH", help="A labelled file, or a folder of them. Repeatable.")
]
Base = Annotated[
    str | None, Option(metavar="builtin|DIR", help="A model to extend with the new data.")
]
Config = Annotated[
    str,
    Option(metavar="NAME|FILE", help="default, tiny, paper, dgm, dgm-paper, accurate, or a file."),
]
Encoding = Annotated[
    str | None,
    Option(metavar="NAME", help="Of the text files, such as gbk or big5.  [default: recognised]"),
]
Seed = Annotated[int, Option(metavar="N", min=0, help="One seed gives one model.")]


def loading(
    model: Path | str | None,
    thesauri: Thesauri,
    rules: Rules,
    wake_words: WakeWords,
    corrector: Corrector,
    device: str,
    context_seconds: ContextSeconds = None,
) -> LoadOptions:
    # Told apart once, so that a folder that goes missing later is not taken for a shipped model.
    if model is not None:
        model = Path(model) if Path(model).is_dir() else str(model)
    return LoadOptions(model, thesauri, corrector, rules, wake_words, context_seconds, device)


def load(*options: Any) -> "Pipeline":
    """The pipeline of `loading`'s options."""
    return loading(*options).load()
