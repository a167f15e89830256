"""Training on a GPU, eagerly and from CUDA graphs: a step, an epoch and a whole short run.

python -m benchmarks.gpu [PART...]

It needs the `train` extra and NLPCC's training file. The step and the epoch are the last epoch's,
by when the graphs are captured; the epoch includes any wait for its batches. It fails if the two
runs' dev scores are more than 1.5 points apart. Without a GPU, it times the eager run on the CPU.
"""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import torch

import silstm
from benchmarks.common import DATA, OFFICIAL, run_parts
from silstm.formats import read_corpus
from silstm.training.data.split import hold_out
from silstm.training.fit import EpochTime
from silstm.types import Corpus

# Short enough that all the eager runs together take about two minutes on an H100.
SCHEDULES = {
    "tiny": ["training.epochs=4"],
    "default": ["training.epochs=3", "training.batch_size=64"],
    "dgm": ["training.epochs=3", "training.batch_size=64"],
}
# Dropout draws differently in a graph, so the runs differ as two seeds do.
SAME_SCORE = 0.015


class Run(NamedTuple):
    epoch: EpochTime
    seconds: float
    score: float

    @property
    def step(self) -> float:
        return self.epoch.training / self.epoch.steps

    def __str__(self) -> str:
        return (
            f"step {self.step * 1e3:.1f} ms, epoch {self.epoch.whole:.2f} s, "
            f"whole run {self.seconds:.0f} s, dev joint accuracy {self.score:.2%}"
        )


@contextmanager
def epoch_times() -> Iterator[list[EpochTime]]:
    """Those of the epochs that are logged meanwhile."""
    times: list[EpochTime] = []

    def note(record: logging.LogRecord) -> bool:
        if hasattr(record, "epoch_time"):
            times.append(record.epoch_time)
        return True

    log = logging.getLogger("silstm")
    log.addFilter(note)
    try:
        yield times
    finally:
        log.removeFilter(note)


def run(config: str, *, captured: bool) -> Run:
    whole = read_corpus([DATA / "nlpcc2018" / "corpus.train.txt"])
    train, dev = map(Corpus, hold_out(whole.examples, 0.1, seed=99))
    overrides = [*SCHEDULES[config], f"training.cuda_graphs={captured}"]
    with TemporaryDirectory() as folder, epoch_times() as times:
        started = time.perf_counter()
        nlu = silstm.train(
            train, Path(folder, "m"), dev=dev, thesauri=OFFICIAL, config=config, overrides=overrides
        )
        seconds = time.perf_counter() - started
        return Run(times[-1], seconds, silstm.evaluate(nlu, dev).metrics["joint_accuracy"])


def compare(config: str) -> None:
    eager = run(config, captured=False)
    if not torch.cuda.is_available():
        print(f"{config}, eager, on the CPU since there is no GPU: {eager}", flush=True)
        return
    print(f"{config}, eager, {torch.cuda.get_device_name()}: {eager}", flush=True)
    captured = run(config, captured=True)
    print(f"{config}, captured: {captured}; a step is {eager.step / captured.step:.1f}x as quick")
    if abs(captured.score - eager.score) > SAME_SCORE:
        sys.exit(f"{config}: the captured run does not reach the eager run's dev score")


if __name__ == "__main__":
    run_parts({config: partial(compare, config) for config in SCHEDULES})
