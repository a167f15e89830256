"""Parsing one file in several processes, with the output in input order.

Every worker reads the whole file and takes the sessions that hash to it. So interleaved sessions
need no coordination, and all that passes between processes is finished output.
"""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager, nullcontext
from itertools import zip_longest
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from queue import Queue

from silstm.distributed.job import Chunk, Job, merge, parse_chunks
from silstm.errors import SilstmError
from silstm.formats import read_turns
from silstm.progress import log, notices

_CHUNKS_AHEAD = 8  # lets a worker run on while a slower one holds up the output, in bounded memory
Message = Chunk | SilstmError | None  # None ends a worker's share


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)


def _forward(outbox: Queue[Message], pipe: Connection) -> None:
    try:
        while True:
            pipe.send(outbox.get())
            outbox.task_done()
    except OSError:
        os._exit(1)


def _work(job: Job, share: int, shares: int, pipe: Connection) -> None:
    outbox: Queue[Message] = Queue(_CHUNKS_AHEAD)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    threading.Thread(target=_forward, args=(outbox, pipe), daemon=True).start()
    log.setLevel(logging.CRITICAL)  # the parent has given the file's notices already
    try:
        with notices() if share == 0 else nullcontext():
            nlu = job.loading.load()
        for chunk in parse_chunks(nlu, read_turns(job.path, slots=job.scored), job, share, shares):
            outbox.put(chunk)
        outbox.put(None)
    except SilstmError as error:
        outbox.put(error)
    outbox.join()


def _receive(worker: BaseProcess, pipe: Connection) -> Iterator[Chunk]:
    try:
        while (message := pipe.recv()) is not None:
            if isinstance(message, SilstmError):
                raise message
            yield message
    except (EOFError, OSError):
        worker.join()
        stopped = f"a worker stopped with status {worker.exitcode}"
        raise SilstmError(f"{stopped}; if memory ran out, lower --workers") from None


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A worker started here inherits this from its first moment. The parent stops it instead."""
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def parse_in_workers(job: Job, count: int) -> Generator[Chunk, None, None]:
    # Spawned, not forked: neither ONNX Runtime nor a progress bar's thread survives a fork.
    context = multiprocessing.get_context("spawn")
    workers, streams = [], []
    try:
        for share in range(count):
            ours, theirs = context.Pipe(duplex=False)
            worker = context.Process(target=_work, args=(job, share, count, theirs), daemon=True)
            with _deaf_to_ctrl_c():
                worker.start()
            theirs.close()
            workers.append(worker)
            streams.append(_receive(worker, ours))
        for parts in zip_longest(*streams, fillvalue=Chunk()):
            yield merge(parts, job.chunk_turns)
    finally:
        for worker in workers:
            worker.kill()
            worker.join()
