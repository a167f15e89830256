"""A loaded model with its thesauri: the object that applications hold."""

import logging
import threading
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal, get_args

from silstm.correction import Corrector, Gate
from silstm.errors import LimitError, UsageError
from silstm.files import StrPath
from silstm.lexicon import Lexicon, Thesauri
from silstm.runtime.engine import Catalogue, Engine
from silstm.runtime.folder import open_folder
from silstm.runtime.session import Session, check_texts
from silstm.runtime.stages import open_stages
from silstm.types import Relevance, Rule, Turn

log = logging.getLogger("silstm")


class Pipeline:
    """Made by `load`. Safe to share between threads."""

    def __init__(
        self, engine: Engine, lexicon: Lexicon, gate: Gate | None, rule: Rule | None = None
    ) -> None:
        if rule not in (None, *get_args(Rule)):
            raise UsageError(f"unknown corrector {rule!r}; use gated, paper or off")
        self.engine = engine
        self.spec = engine.spec
        self._gate = gate
        self._rule = rule or engine.spec.rule
        self._updating = threading.Lock()
        self.catalogue = self.catalogue_of(lexicon)

    @property
    def intents(self) -> list[str]:
        return sorted(filter(None, self.spec.intents))

    @property
    def slots(self) -> list[str]:
        return sorted(self.spec.slots)

    @property
    def out_of_scope(self) -> str | None:
        return self.spec.intents[0]

    def session(
        self, *, state: Mapping[str, Any] | None = None, thesauri: Thesauri | Lexicon | None = None
    ) -> Session:
        """Start a dialog, or resume one from its `state`. `thesauri` are for it alone."""
        return Session(self, state, thesauri)

    def parse(self, text: str, **hints: Any) -> Turn:
        """Parse one turn with no memory. It takes the options of `Session.parse`."""
        return Session(self, None, None).parse(text, **hints)

    def parse_stream(
        self,
        pairs: Iterable[tuple[Hashable, str]],
        *,
        batch_size: int = 4096,
        errors: Literal["raise", "mark"] = "raise",
    ) -> Iterator[Turn]:
        """Lazily parse (session id, text) pairs, in order. The id None means no memory.

        It reads `batch_size` pairs ahead. A turn past the length limit raises `LimitError`, or
        with `errors="mark"` comes back with its `error` set.
        """
        return self._stream(iter(pairs), {}, batch_size, errors)

    def parse_sessions(
        self,
        sessions: Iterable[Iterable[str]],
        *,
        batch_size: int = 4096,
        errors: Literal["raise", "mark"] = "raise",
    ) -> Iterator[list[Turn]]:
        """Lazily parse whole sessions, each a list of texts."""
        sessions = iter(sessions)
        while True:
            sizes: list[int] = []
            pairs: list[tuple[Hashable, str]] = []
            for texts in sessions:
                if isinstance(texts, str):
                    raise UsageError(f"a session is a list of texts: write [{texts!r}]")
                before, number = len(pairs), len(sizes)
                pairs += [(number, text) for text in texts]
                sizes.append(len(pairs) - before)
                if max(len(pairs), len(sizes)) >= batch_size:
                    break
            if not sizes:
                return
            turns = self._stream(iter(pairs), {}, 2 * batch_size, errors)
            for size in sizes:
                yield list(islice(turns, size))

    def relevance(self, turn: str | Turn) -> Relevance:
        """How much each token speaks for each of a turn's intents. DGM models only."""
        parsed = turn if isinstance(turn, Turn) else self.parse(turn)
        return self.engine.relevance(parsed, self.catalogue.lexicon)

    def update_thesauri(
        self,
        *,
        add: Thesauri | None = None,
        remove: Thesauri | None = None,
        replace: Thesauri | None = None,
    ) -> None:
        """Add entries, remove them by value, or replace whole lists, for every session at once."""
        for change in (add, remove, replace):
            self.check_slots(change)
        with self._updating:
            lexicon = self.catalogue.lexicon.updated(add=add, remove=remove, replace=replace)
            self.catalogue = self.catalogue_of(lexicon)

    def catalogue_of(self, lexicon: Lexicon) -> Catalogue:
        spec = self.spec
        corrector = Corrector(lexicon, rule=self._rule, m=spec.m, p=spec.p, gate=self._gate)
        return Catalogue(lexicon, corrector)

    def check_slots(self, thesauri: object) -> None:
        if isinstance(thesauri, Mapping):
            for slot in thesauri:
                self.spec.slot_number(slot)

    def _stream(
        self,
        pairs: Iterator[tuple[Hashable, str]],
        cells: dict[Hashable, int],
        batch_size: int,
        errors: str,
    ) -> Iterator[Turn]:
        if batch_size < 1 or errors not in ("raise", "mark"):
            raise UsageError('batch_size is at least 1, and errors is "raise" or "mark"')
        while batch := list(islice(pairs, batch_size)):
            if str in set(map(type, batch)) or set(map(len, batch)) != {2}:
                raise UsageError("parse_stream takes (session id, text) pairs")
            sessions, texts = zip(*batch, strict=True)
            check_texts(texts)
            for turn in self.engine.parse(texts, sessions, cells, self.catalogue):
                if turn.error and errors == "raise":
                    raise LimitError(turn.error)
                yield turn


def load(
    model: StrPath | None = None,
    *,
    thesauri: StrPath | Thesauri | None = None,
    corrector: Rule | None = None,
    device: str = "cpu",
) -> Pipeline:
    """Load a model folder, or the built-in model.

    `thesauri`, a folder or a mapping, replace the model's of the same names. `corrector` replaces
    the model's rule.
    """
    folder = open_folder(model)
    engine = Engine(folder.spec, open_stages(folder.path, device), folder.path)
    lexicon = Lexicon.of(folder.thesauri or {}, {} if thesauri is None else thesauri)
    if unused := sorted(set(lexicon.slots) - set(folder.spec.slots)):
        slots = ", ".join(folder.spec.slots) or "none"
        log.warning("No slot for the thesauri %s; the model has %s", ", ".join(unused), slots)
    return Pipeline(engine, lexicon, folder.gate, corrector)
