"""Where work runs: in a micro-batch on the event loop, or in a thread if it would hold that up."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST = 64


class MicroBatcher(Generic[Item, Result]):
    """Hands items to `handle` a batch at a time. Those that arrive meanwhile form the next."""

    def __init__(self, handle: Callable[[Sequence[Item]], Awaitable[Sequence[Result]]]) -> None:
        self._handle = handle
        self._waiting: list[tuple[Item, asyncio.Future[Result]]] = []
        self._task: asyncio.Task[None] | None = None

    def submit(self, item: Item) -> Awaitable[Result]:
        future: asyncio.Future[Result] = asyncio.Future()
        self._waiting.append((item, future))
        if self._task is None:
            self._task = asyncio.create_task(self._drain())
        return future

    async def _drain(self) -> None:
        while self._waiting:
            await asyncio.sleep(0)  # requests that the loop has already read join in
            batch = self._waiting[:_LARGEST]
            del self._waiting[:_LARGEST]
            try:
                results = await self._handle([item for item, _ in batch])
            except Exception as error:
                for _, future in batch:
                    if not future.done():
                        future.set_exception(error)
            else:
                for (_, future), result in zip(batch, results, strict=True):
                    if not future.done():
                        future.set_result(result)
        self._task = None


_TURNS = ThreadPoolExecutor(4, "silstm-turn")
# A single thread, so that any number of batches competes with the event loop as one.
_BULK = ThreadPoolExecutor(1, "silstm-bulk")


async def aside(work: Callable[[], Result], *, bulk: bool = False) -> Result:
    """Run work in a thread. Single turns never queue behind `bulk` work."""
    return await asyncio.get_running_loop().run_in_executor(_BULK if bulk else _TURNS, work)
