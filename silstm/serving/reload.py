"""The model that is serving, and its replacement when its files change."""

import asyncio
import logging
import time
from contextlib import suppress
from pathlib import Path

from silstm.errors import SilstmError, UsageError
from silstm.lexicon import Lexicon
from silstm.runtime import Pipeline, load
from silstm.serving.metrics import Metrics
from silstm.serving.sessions.records import Records
from silstm.serving.settings import Settings

_PROBE = "随便说的一句话"
_SLOW_TURN = 0.002  # seconds of processor time; a slower model stays off the event loop
_POLL = 1.0  # seconds

Stamp = list[tuple[Path, int, int, int]]

log = logging.getLogger("silstm")


def warm(nlu: Pipeline, lexicon: Lexicon) -> None:
    """Build the indexes that would otherwise be built during somebody's turn."""
    corrector = nlu.catalogue_of(lexicon).corrector
    for slot in lexicon.slots:
        corrector.look_up(slot, _PROBE)


class Model:
    """A pipeline that has parsed a turn, and what the server has learnt about it."""

    def __init__(self, nlu: Pipeline) -> None:
        self.nlu = nlu
        self.records = Records(nlu.spec)
        warm(nlu, nlu.catalogue.lexicon)
        self.is_slow = min(self._time_a_turn() for _ in range(3)) > _SLOW_TURN
        self.has_relevance = False
        with suppress(UsageError):
            nlu.relevance(_PROBE)
            self.has_relevance = True

    def _time_a_turn(self) -> float:
        start = time.thread_time()
        self.nlu.parse(_PROBE)
        return time.thread_time() - start


class Models:
    """Holds the `current` model. A request takes it once, and ends with the one that it took."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._loaded = self._stamp()
        self.current = self._load()

    def reload(self) -> None:
        """Have `watch` load the files again, changed or not."""
        self._loaded = [(Path(), 0, 0, 0)]

    async def watch(self, metrics: Metrics) -> None:
        # Polling sees swapped symbolic links and network drives, which file events miss.
        seen = self._loaded
        while True:
            await asyncio.sleep(_POLL)
            before, seen = seen, await asyncio.to_thread(self._stamp)
            if seen == self._loaded or seen != before:  # unchanged, or still being written
                continue
            self._loaded = seen
            try:
                self.current = await asyncio.to_thread(self._load)
            except Exception as error:
                cause = error if isinstance(error, SilstmError) else repr(error)
                log.error("Not reloaded, and the old model still serves: %s", cause)
                metrics.reloads.labels("failed").inc()
            else:
                log.info("Reloaded the model and thesauri.")
                metrics.reloads.labels("loaded").inc()

    def _load(self) -> Model:
        given = self._settings
        return Model(
            load(
                given.model, thesauri=given.thesauri, corrector=given.corrector, device=given.device
            )
        )

    def _stamp(self) -> Stamp:
        stamp = []
        for folder in filter(None, (self._settings.model, self._settings.thesauri)):
            for path in sorted(folder.glob("[!.]*")):
                with suppress(OSError):
                    about = path.stat()
                    stamp.append((path, about.st_ino, about.st_size, about.st_mtime_ns))
        return stamp
