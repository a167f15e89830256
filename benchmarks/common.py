"""What the benchmarks share: the corpora, models that are trained once, and rows of scores."""

import argparse
import logging
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import silstm
from silstm.formats import read_corpus
from silstm.types import Corpus, Example

DATA = Path(os.environ.get("SILSTM_DATA", "data"))
MODELS = Path(os.environ.get("SILSTM_MODELS", "models"))
EXAMPLES = Path(__file__).parents[1] / "examples"
OFFICIAL = DATA / "nlpcc2018" / "thesauri"
# With SILSTM_SPLIT=dev, settings can be chosen without the test sets.
ON_DEV = os.environ.get("SILSTM_SPLIT") == "dev"

HEADLINE = ("joint_accuracy", "intent_accuracy", "macro_f1", "slot_f1")

Parts = Mapping[str, Callable[[], None]]


@cache
def split(corpus: str, name: str) -> Corpus:
    """A corpus's `train`, `dev` or `test`. NLPCC's dev set is a fifth of its training sessions."""
    name = "dev" if ON_DEV and name == "test" else name
    if corpus != "nlpcc2018":
        return read_corpus([DATA / corpus / f"{name}.txt"])
    whole = read_corpus([DATA / corpus / f"corpus.{'test' if name == 'test' else 'train'}.txt"])
    if not ON_DEV:
        return whole
    from silstm.training.data.split import hold_out

    return Corpus(hold_out(whole.examples, 0.2, seed=99)[name == "dev"])


def sessions_of(examples: Iterable[Example]) -> list[list[Example]]:
    return [list(turns) for _, turns in groupby(examples, lambda example: example.session)]


def trained(name: str, data: Any, **options: Any) -> silstm.Pipeline:
    """The model of this name, which is trained first if it is not there."""
    if (MODELS / name).exists():
        return silstm.load(MODELS / name)
    started = time.perf_counter()
    nlu = silstm.train(data, MODELS / name, **options)
    print(f"{name} trained in {time.perf_counter() - started:.0f} s", flush=True)
    return nlu


def show(name: str, runs: Sequence[Mapping[str, Any]], keys: Sequence[str] = HEADLINE) -> None:
    """One line of percentages: the mean of the runs, then each run where there are several."""
    cells = []
    for key in keys:
        values = [100 * run[key] for run in runs]
        each = f" ({' '.join(f'{value:.2f}' for value in values)})" if len(runs) > 1 else ""
        cells.append(f"{key} {statistics.mean(values):.2f}{each}")
    print(f"{name}: {', '.join(cells)}", flush=True)


def run_parts(parts: Parts, named_only: Parts | None = None) -> None:
    """Run the parts named on the command line, or all but those that are `named_only`."""
    usual, parts = list(parts), {**parts, **(named_only or {})}
    parser = argparse.ArgumentParser(
        description=sys.modules["__main__"].__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    names = parser.parse_args().parts
    if unknown := set(names) - set(parts):
        parser.error(f"no part {min(unknown)}; the parts are {', '.join(parts)}")
    logging.getLogger("silstm").addHandler(logging.StreamHandler())
    logging.getLogger("silstm").setLevel(logging.INFO)
    for name in names or usual:
        parts[name]()
