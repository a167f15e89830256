"""The training step replayed from CUDA graphs, since launching its kernels costs ten times more."""

import logging
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

from silstm.training.data.batching import Batch, moved

Backward = Callable[[Batch], Tensor]  # sets the gradients, in place, and returns the loss
Shape = tuple[torch.Size, ...]

# Each graph keeps its inputs and its kernels. Batches come in a few dozen usual shapes.
MOST_GRAPHS = 128

log = logging.getLogger("silstm")


class Graph(NamedTuple):
    batch: Batch  # what each replay reads
    loss: Tensor  # and writes
    replay: Callable[[], None]


class Recorder:
    """CUDA's side of capturing: one side stream, and one memory pool for all the graphs."""

    def __init__(self) -> None:
        self._stream = torch.cuda.Stream()
        self._pool = torch.cuda.graph_pool_handle()

    def warm_up(self, backward: Backward, batch: Batch) -> Tensor:
        """Run eagerly, on the stream that will capture."""
        with self._aside():
            return backward(batch)

    def rehearse(self, backward: Backward, batch: Batch) -> Tensor:
        """Warm up, but raise where the host waits for the device, as it may not in a capture.

        A capture that fails can leave CUDA's random numbers unusable, and this cannot.
        """
        mode = torch.cuda.get_sync_debug_mode()
        with warnings.catch_warnings(action="ignore"):  # torch calls the mode a prototype
            torch.cuda.set_sync_debug_mode("error")
            try:
                return self.warm_up(backward, batch)
            finally:
                torch.cuda.set_sync_debug_mode(mode)

    def capture(self, backward: Backward, batch: Batch) -> Graph:
        """Record the step without running it."""
        graph = torch.cuda.CUDAGraph()
        with self._aside(), torch.cuda.graph(graph, self._pool, self._stream):
            loss = backward(batch)
        return Graph(batch, loss, graph.replay)

    @contextmanager
    def _aside(self) -> Iterator[None]:
        main = torch.cuda.current_stream()
        self._stream.wait_stream(main)
        try:
            with torch.cuda.stream(self._stream):
                yield
        finally:
            main.wait_stream(self._stream)


class CapturedBackward:
    """A graph for each shape of batch, up to `MOST_GRAPHS`. A shape's first two run eagerly."""

    def __init__(self, backward: Backward, device: torch.device, recorder: Recorder) -> None:
        self._backward, self._device, self._recorder = backward, device, recorder
        self._graphs: dict[Shape, Graph] = {}
        self._met: Counter[Shape] = Counter()
        self._is_capturable = True

    def __call__(self, batch: Batch) -> Tensor:
        shape = tuple(tensor.shape for tensor in batch.values())
        if graph := self._graphs.get(shape):
            for name, tensor in batch.items():
                graph.batch[name].copy_(tensor, non_blocking=True)
            return self._replayed(graph)
        batch = moved(batch, self._device)
        if not self._is_capturable or len(self._graphs) >= MOST_GRAPHS:
            return self._backward(batch)
        self._met[shape] += 1
        if self._met[shape] == 1:
            return self._recorder.warm_up(self._backward, batch)
        if self._met[shape] == 2:
            return self._rehearsed(batch)
        graph = self._graphs[shape] = self._recorder.capture(self._backward, batch)
        return self._replayed(graph)

    def _rehearsed(self, batch: Batch) -> Tensor:
        """Only a network that waits for the device falls back; any other error is a fault."""
        try:
            return self._recorder.rehearse(self._backward, batch)
        except RuntimeError as error:
            if "synchronizing CUDA operation" not in str(error):
                raise
        self._is_capturable = False
        log.warning("Training eagerly, which is slower: this network reads back from the GPU")
        return self._backward(batch)

    def _replayed(self, graph: Graph) -> Tensor:
        graph.replay()
        return graph.loss.clone()  # the graphs share their memory, so the next may overwrite it
