"""Where work runs when it would hold up the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")

_TURNS = ThreadPoolExecutor(4, "silstm-turn")
# A single thread, so that any number of batches competes with the event loop as one.
_BULK = ThreadPoolExecutor(1, "silstm-bulk")


async def aside(work: Callable[[], T], *, bulk: bool = False) -> T:
    """Run work in a thread. Single turns never queue behind `bulk` work."""
    return await asyncio.get_running_loop().run_in_executor(_BULK if bulk else _TURNS, work)
