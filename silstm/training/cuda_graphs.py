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
    """One graph for each shape of batch. A shape's first two batches run eagerly."""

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
        if self._is_capturable:
            try:
                return self._towards_capture(batch, shape)
            except torch.OutOfMemoryError:
                raise
            except RuntimeError as error:
                self._is_capturable = False
                reason = str(error).partition("\n")[0]
                log.info("Training eagerly, as this network cannot be a CUDA graph: %s", reason)
        return self._backward(batch)

    def _towards_capture(self, batch: Batch, shape: Shape) -> Tensor:
        self._met[shape] += 1
        if self._met[shape] == 1:
            return self._recorder.warm_up(self._backward, batch)
        if self._met[shape] == 2:
            return self._recorder.rehearse(self._backward, batch)
        graph = self._graphs[shape] = self._recorder.capture(self._backward, batch)
        return self._replayed(graph)

    def _replayed(self, graph: Graph) -> Tensor:
        graph.replay()
        return graph.loss.clone()  # the graphs share their memory, so the next may overwrite it
