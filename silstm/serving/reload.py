"""The model that is serving, and its replacement when its files change."""

import asyncio
import logging
import time
from contextlib import suppress
from pathlib import Path

from silstm.errors import SilstmError, UsageError
from silstm.lexicon import Lexicon
from silstm.load_options import LoadOptions
from silstm.runtime import Pipeline
from silstm.serving.metrics import Metrics
from silstm.tool_calls import function_name

_PROBE = "随便说的一句话"
_SLOW_TURN = 0.002  # seconds of processor time; a slower model stays off the event loop
_SHORT = 64  # characters; a hop to a thread would cost more than parsing this many
_POLL = 1.0  # seconds
_EMPTIED = (
    "Not reloaded: the thesaurus %s is now empty, so its old entries stay. Any other change is "
    "loaded. To drop the list, delete its file."
)

Stamp = list[tuple[Path, int, int, int]]

log = logging.getLogger("silstm")


def warm(nlu: Pipeline, lexicon: Lexicon) -> None:
    """Build the indexes that would otherwise be built during somebody's turn."""
    corrector = nlu.catalogue_of(lexicon).corrector
    for slot in lexicon.slots:
        corrector.look_up(slot, _PROBE)


def _empty_lists(nlu: Pipeline) -> list[str]:
    """The slots whose files are there, but hold no entry."""
    lexicon = nlu.catalogue.lexicon
    return [slot for slot in nlu.lists if slot in lexicon.thesauri and slot not in lexicon.slots]


class Model:
    """A pipeline that has parsed a turn, and what the server has learnt about it."""

    def __init__(self, nlu: Pipeline) -> None:
        self.nlu = nlu
        warm(nlu, nlu.catalogue.lexicon)
        self.is_slow = min(self._time_a_turn() for _ in range(3)) > _SLOW_TURN
        self.intents_by_function = {
            name(intent): intent for name in (function_name, str) for intent in nlu.intents
        }
        self.has_relevance = False
        with suppress(UsageError):
            nlu.relevance(_PROBE)
            self.has_relevance = True

    def is_quick(self, characters: int) -> bool:
        """Whether to parse so many characters on the event loop, and not in a thread."""
        return characters <= _SHORT and not self.is_slow

    def _time_a_turn(self) -> float:
        start = time.thread_time()
        self.nlu.parse(_PROBE)
        return time.thread_time() - start


class Models:
    """Holds the `current` model. A request takes it once, and ends with the one that it took."""

    def __init__(self, options: LoadOptions) -> None:
        self._options = options
        self._loaded = self._stamp()
        self.current = Model(options.load())
        for slot in _empty_lists(self.current.nlu):
            log.warning("The thesaurus %s is empty, so that slot is not corrected.", slot)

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
                self.current, emptied = await asyncio.to_thread(self._load_again)
            except Exception as error:
                cause = error if isinstance(error, SilstmError) else repr(error)
                log.error(
                    "Not reloaded, and the old model still serves with its lists and rules: %s",
                    cause,
                )
                metrics.reloads.labels("failed").inc()
                continue
            for slot in emptied:
                log.error(_EMPTIED, slot)
            if not emptied:
                log.info("Reloaded the model, thesauri and rules.")
            metrics.reloads.labels("failed" if emptied else "loaded").inc()

    def _load_again(self) -> tuple[Model, list[str]]:
        """The new model, and the slots that keep their old lists because the new ones are empty.

        An export that fails leaves an empty file, and that must not end correction.
        """
        nlu = self._options.load()
        old, new = self.current.nlu.catalogue.lexicon, nlu.catalogue.lexicon
        lost = [slot for slot in old.slots if slot in nlu.lists and slot not in new.slots]
        emptied = [slot for slot in _empty_lists(nlu) if slot in lost]
        if emptied:
            nlu.update_thesauri(replace={slot: list(old.entries(slot)) for slot in emptied})
        for slot in sorted(set(lost) - set(emptied)):
            log.warning("The file of the thesaurus %s is gone, so the slot has no list now.", slot)
        return Model(nlu), emptied

    def _stamp(self) -> Stamp:
        stamp = []
        for watched in self._options.paths:
            for path in [watched] if watched.is_file() else sorted(watched.glob("[!.]*")):
                with suppress(OSError):
                    about = path.stat()
                    stamp.append((path, about.st_ino, about.st_size, about.st_mtime_ns))
        return stamp
