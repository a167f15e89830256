"""The bound on the requests that wait for the LLM, which keeps room for local answers."""

import asyncio
import ctypes
import gc
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from fastapi import HTTPException
from prometheus_client import Gauge

from silstm.serving.settings import MEGABYTE

_MOST_BYTES = 512 * MEGABYTE
_BYTES_A_REQUEST = 30_000  # beside its body: two connections, two tasks and their buffers
_WORTH_RETURNING = 16 * MEGABYTE  # for less, the pause of a collection costs more than it gains
_SETTLING = 1  # seconds for the rest of a burst to end
_FILES_A_REQUEST = 2  # the client's socket and the LLM's
_BUSY = "too many requests are waiting for the LLM; try again later, or raise --llm-requests"

log = logging.getLogger("silstm")


class OpenRequests:
    def __init__(self, most: int, gauge: Gauge) -> None:
        self._most, self._gauge = _fit_to_file_limit(most), gauge
        self._count = self._bytes = 0
        self._peak = 0  # bytes, since memory was last returned

    @contextmanager
    def admit(self, body_size: int) -> Iterator[None]:
        size = body_size + _BYTES_A_REQUEST
        if self._count >= self._most or self._bytes + size > _MOST_BYTES:
            raise HTTPException(503, _BUSY)
        self._add(1, size)
        try:
            yield
        finally:
            self._add(-1, -size)

    def _add(self, count: int, size: int) -> None:
        self._count += count
        self._bytes += size
        self._gauge.set(self._count)
        self._peak = max(self._peak, self._bytes)
        if self._peak > max(_WORTH_RETURNING, 8 * self._bytes):  # a burst is nearly over
            self._peak = 0
            asyncio.get_running_loop().call_later(_SETTLING, _return_memory)


def _return_memory() -> None:
    """Cancelled tasks leave cycles, and glibc keeps what is freed in the middle of its heap."""
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):  # another C library
        ctypes.CDLL(None).malloc_trim(0)


def _fit_to_file_limit(requests: int) -> int:
    """Raise the limit on open files, and leave half of it to the clients of local answers."""
    try:
        import resource
    except ImportError:  # Windows has no such limit
        return requests
    wanted = 2 * _FILES_A_REQUEST * requests
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (hard if 0 <= hard < wanted else wanted, hard)
            )
        soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if not 0 <= soft < wanted:
        return requests
    most = soft // (2 * _FILES_A_REQUEST)
    log.warning("Only %d requests can wait for the LLM at once; raise `ulimit -n` for more.", most)
    return most
