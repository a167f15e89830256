"""`silstm suggest`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from silstm.cli import options
from silstm.cli.display import counting, log
from silstm.cli.output import check_output
from silstm.errors import DataError
from silstm.files import shared_mode
from silstm.formats import read_turns
from silstm.formats.source import STDIN, source_name
from silstm.formats.tabular.sheets import check_suffix
from silstm.types import Example

_SHOWN_EVERY = 1000  # turns


def _check_free(output: Path, overwrite: bool) -> None:
    if output.exists() and not output.is_file():
        raise DataError.at(output, None, "is not a plain file; give --output another name")
    if not overwrite and output.exists() and output.stat().st_size:
        message = "exists, and may hold labels; give --output another name, or add --overwrite"
        raise DataError.at(output, None, message)


def _counted(examples: Iterable[Example], show: Callable[[int], None]) -> Iterator[Example]:
    for done, example in enumerate(examples):
        if done % _SHOWN_EVERY == 0:
            show(done)
        yield example


def suggest(
    file: Annotated[str, Argument(metavar="LOG", help="A file of turns; - is standard input.")],
    output: Annotated[Path, Option(metavar="FILE", help="The sheet: .xlsx, .csv or .tsv.")],
    model: options.Model = None,
    count: Annotated[int, Option(metavar="N", min=1, help="How many turns to pick.")] = 100,
    thesauri: options.Thesauri = None,
    rules: options.Rules = None,
    wake_word: options.WakeWords = None,
    corrector: options.Corrector = None,
    device: options.ParseDevice = "cpu",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the sheet, with any labels in it.")
    ] = False,
) -> None:
    """Pick a log's turns that are most worth labelling, and write them pre-labelled."""
    from silstm.evaluation import suggest as suggesting

    source = Path("/dev/stdin" if file == STDIN else file)
    check_output(output, source, model, *(rules or ()), thesauri=thesauri)
    check_suffix(output)
    _check_free(output, overwrite)
    nlu = options.load(model, thesauri, rules, wake_word, corrector, device)
    with closing(read_turns(file, slots=False)) as turns, counting("Parsing", shown=True) as show:
        picks = suggesting.suggest(nlu, _counted(turns, show), count)
    if not picks:
        message = (
            "holds no turn that the model is unsure of; give a log of turns that it has not learned"
        )
        raise DataError.at(source_name(file), None, message)
    _check_free(output, overwrite)  # a long run leaves time for one to appear
    suggesting.write_suggestions(picks, output, mode=shared_mode(file))
    earlier = sum(len(pick.context or ()) for pick in picks)
    with_context = f", and {earlier} earlier turns that they depend on," if earlier else ""
    log.info("Wrote %d turns%s to %s", len(picks), with_context, output)
    log.info("Correct intent and markup, and put an x under checked: only such rows are learned.")
