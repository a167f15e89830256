"""Each epoch's batches, built in other processes while the epochs before it train."""

import multiprocessing
import random
import sys
from collections.abc import Iterator, Sequence

import torch
from torch.utils import data

from silstm.cores import usable_cores
from silstm.model.graphs import Array
from silstm.training.data.batching import Batch
from silstm.training.data.dataset import Dataset

Arrays = list[dict[str, Array]]

_GPU_BUILDERS = 4  # a GPU trains an epoch about so many times as fast as one core builds it


class Epochs(data.Dataset[tuple[int, Arrays]]):
    """Each has a seed of its own, so that neither resuming nor its builder changes it."""

    def __init__(self, datasets: Sequence[Dataset], seed: int) -> None:
        """`datasets` has one for each epoch."""
        self._datasets, self._seed = datasets, seed

    def __getitem__(self, index: int) -> tuple[int, Arrays]:
        """torch's seed, and the batches. As tensors, each would need a file to be shared by."""
        rng = random.Random(f"{self._seed}/{index}")
        seed, batches = rng.getrandbits(63), self._datasets[index].epoch(rng)
        return seed, [{name: tensor.numpy() for name, tensor in b.items()} for b in batches]

    def starting_at(self, first: int, device: torch.device) -> Iterator[tuple[int, list[Batch]]]:
        """The epochs from `first` on, each with its seed for torch."""
        for seed, batches in self._built(range(first, len(self._datasets)), device):
            yield seed, [_as_tensors(batch, device) for batch in batches]

    def _built(self, numbers: range, device: torch.device) -> Iterator[tuple[int, Arrays]]:
        builders = min(self._builders(device), len(numbers) - 1)
        if builders < 1:
            yield from map(self.__getitem__, numbers)
            return
        first = self[numbers[0]]  # this fills the augmenters' caches, which the builders inherit
        later = data.DataLoader(
            self,
            batch_size=None,
            sampler=numbers[1:],
            num_workers=builders,
            collate_fn=tuple,
            prefetch_factor=1,
            multiprocessing_context="fork",
            generator=torch.Generator(),
        )
        building = iter(later)
        yield first
        yield from building

    def _builders(self, device: torch.device) -> int:
        """They are forked, which only Linux does safely, and not a daemon or a threaded tokenizer.

        A process that is started afresh would run the caller's script again.
        """
        if sys.platform != "linux" or multiprocessing.current_process().daemon:
            return 0
        if self._datasets[0].featuriser.pieces:
            return 0
        spare_cores = usable_cores() - 1
        return min(spare_cores, _GPU_BUILDERS if device.type == "cuda" else 1)


def _as_tensors(arrays: dict[str, Array], device: torch.device) -> Batch:
    batch = {name: torch.from_numpy(array) for name, array in arrays.items()}
    return {n: t.pin_memory() for n, t in batch.items()} if device.type == "cuda" else batch
