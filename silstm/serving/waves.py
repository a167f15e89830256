"""Gathering the requests that arrive together, with no wait for more."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_LARGEST = 64


class Waves(Generic[Item, Result]):
    """Hands items to `handle` a wave at a time. Those that arrive meanwhile form the next."""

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
            wave = self._waiting[:_LARGEST]
            del self._waiting[:_LARGEST]
            try:
                results = await self._handle([item for item, _ in wave])
            except Exception as error:
                for _, future in wave:
                    if not future.done():
                        future.set_exception(error)
            else:
                for (_, future), result in zip(wave, results, strict=True):
                    if not future.done():
                        future.set_result(result)
        self._task = None
