import multiprocessing
import os
import sys

import pytest
import torch

from silstm.training.data.dataset import build_dataset
from silstm.training.data.epochs import Epochs

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def epochs(training_set_of, examples):
    training_set = training_set_of(examples / "labelled.txt", config="tiny")
    return Epochs([build_dataset(training_set, [training_set.lexicon], None, None)] * 4, seed=1)


def plain(built):
    return [
        (seed, [{name: tensor.tolist() for name, tensor in batch.items()} for batch in batches])
        for seed, batches in built
    ]


def with_cores(monkeypatch, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(cores), raising=False)


@pytest.mark.slow
def test_an_epoch_is_the_same_whoever_builds_it_and_wherever_the_run_starts(epochs, monkeypatch):
    with_cores(monkeypatch, 1)
    alone = plain(epochs.starting_at(0, CPU))
    with_cores(monkeypatch, 2)
    assert plain(epochs.starting_at(0, CPU)) == alone
    assert plain(epochs.starting_at(2, CPU)) == alone[2:]
    assert alone[0] != alone[1]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks builders")
def test_a_builder_works_while_an_epoch_trains_and_ends_with_the_run(epochs, monkeypatch):
    with_cores(monkeypatch, 2)
    before = set(multiprocessing.active_children())
    run = epochs.starting_at(0, CPU)
    next(run)
    (builder,) = set(multiprocessing.active_children()) - before
    run.close()
    builder.join(30)
    assert not builder.is_alive()
