"""A loaded model with its thesauri: the object that applications hold."""

import logging
import time
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, NoReturn, Self

from silstm.cores import own_threads
from silstm.correction import Gate
from silstm.errors import LimitError, UsageError
from silstm.files import StrPath
from silstm.lexicon import Lexicon, Thesauri
from silstm.model.features.featuriser import Featuriser
from silstm.model.folder import open_folder
from silstm.model.graphs import Graphs, open_graphs
from silstm.model.predictor import Predictor
from silstm.runtime.catalogue import Catalogue, SharedCatalogue
from silstm.runtime.checks import check_texts, iterable
from silstm.runtime.dialog.session import Session
from silstm.runtime.dialog.state import CONTEXT_SECONDS
from silstm.runtime.dialog.wake import WakeWords
from silstm.runtime.engine import Engine, States
from silstm.runtime.explanations import Explanation
from silstm.runtime.explanations.relevance import relevance_of
from silstm.runtime.nlu.matcher import Matcher
from silstm.runtime.nlu.request import Options
from silstm.types import Relevance, Rule, Turn

if TYPE_CHECKING:
    from silstm.templates import Rules

log = logging.getLogger("silstm")


class Pipeline:
    """Made by `load`. Safe to share between threads."""

    def __init__(
        self,
        engine: Engine,
        lexicon: Lexicon,
        gate: Gate | None,
        rule: Rule | None = None,
    ) -> None:
        self._engine = engine
        self.spec = engine.spec
        self._shared = SharedCatalogue(engine.spec, lexicon, gate, rule, engine.matcher.lists)

    @classmethod
    def from_graphs(
        cls,
        graphs: Graphs,
        featuriser: Featuriser,
        lexicon: Lexicon,
        *,
        gate: Gate | None = None,
        corrector: Rule | None = None,
    ) -> Self:
        """A pipeline over any form of a network, such as one that is still being trained."""
        engine = Engine(Predictor(graphs, featuriser), Matcher(featuriser.spec))
        return cls(engine, lexicon, gate, corrector)

    def __reduce__(self) -> NoReturn:
        raise UsageError("a pipeline cannot be pickled or copied; call silstm.load in each process")

    @property
    def catalogue(self) -> Catalogue:
        """The shared thesauri as they are now, with their corrector."""
        return self._shared.current

    @property
    def intents(self) -> list[str]:
        return sorted(filter(None, [*self.spec.intents, *self._engine.matcher.new_intents]))

    @property
    def slots(self) -> list[str]:
        return sorted({*self.spec.slots, *self._engine.matcher.slots} - set(self.spec.roles))

    @property
    def lists(self) -> list[str]:
        """The names that a thesaurus may have: the model's slots, and the lists that rules read."""
        return sorted({*self.spec.slots, *self._engine.matcher.lists} - set(self.spec.roles))

    @property
    def out_of_scope(self) -> str | None:
        return self.spec.intents[0]

    def session(
        self,
        *,
        state: Mapping[str, Any] | None = None,
        thesauri: Thesauri | Lexicon | None = None,
        defaults: Mapping[str, Any] | None = None,
    ) -> Session:
        """Start a dialog, or resume one from its `state`. `thesauri` are for it alone.

        `defaults` are the arguments to take where none is said, such as the speaker's room.
        """
        return Session(self._engine, self._shared, state, thesauri, defaults)

    def parse(self, text: str, **options: Any) -> Turn:
        """Parse one turn with no memory. It takes the options of `Session.parse`."""
        return self.session().parse(text, **options)

    def explain(self, text: str, **options: Any) -> Explanation:
        """Why a turn with no memory parses as it does. It takes `Session.explain`'s options."""
        return self.session().explain(text, **options)

    def parse_stream(
        self,
        pairs: Iterable[tuple[Hashable, str]],
        *,
        batch_size: int = 4096,
        errors: Literal["raise", "mark"] = "raise",
        now: datetime | None = None,
    ) -> Iterator[Turn]:
        """Lazily parse (session id, text) pairs, in order. The id None means no memory.

        It reads `batch_size` pairs ahead. A turn past the length limit raises `LimitError`, or
        with `errors="mark"` comes back with its `error` set.
        """
        return self._stream(iter(iterable(pairs, "a stream")), batch_size, errors, now)

    def parse_sessions(
        self,
        sessions: Iterable[Iterable[str]],
        *,
        batch_size: int = 4096,
        errors: Literal["raise", "mark"] = "raise",
        now: datetime | None = None,
    ) -> Iterator[list[Turn]]:
        """Lazily parse whole sessions, each a list of texts."""
        sessions = iter(iterable(sessions, "sessions"))
        while True:
            sizes: list[int] = []
            pairs: list[tuple[Hashable, str]] = []
            for texts in sessions:
                before, number = len(pairs), len(sizes)
                pairs += [(number, text) for text in iterable(texts, "a session")]
                sizes.append(len(pairs) - before)
                if max(len(pairs), len(sizes)) >= batch_size:
                    break
            if not sizes:
                return
            turns = self._stream(iter(pairs), 2 * batch_size, errors, now)
            for size in sizes:
                yield list(islice(turns, size))

    def parse_batch(
        self,
        texts: Sequence[str],
        sessions: Sequence[Hashable],
        states: States,
        *,
        now: datetime | None = None,
        live: bool = False,
    ) -> list[Turn]:
        """Parse turns in order, for a caller that keeps each session's `DialogState` itself.

        It moves the states in `states`. A session that is not there starts empty, and None has no
        memory. A turn past the length limit comes back with its `error` set.
        `live` turns are being said now, so `context_seconds` applies to them.
        """
        check_texts(texts)
        options = Options(now=now, time=time.time() if live else None)
        return self._engine.parse(texts, sessions, states, self.catalogue, options)

    def relevance(self, turn: str | Turn) -> Relevance:
        """How much each token speaks for each of a turn's intents. DGM models only."""
        parsed = turn if isinstance(turn, Turn) else self.parse(turn)
        return relevance_of(self._engine, parsed, self.catalogue.lexicon)

    def update_thesauri(
        self,
        *,
        add: Thesauri | None = None,
        remove: Thesauri | None = None,
        replace: Thesauri | None = None,
    ) -> None:
        """Add entries, remove them by value, or replace whole lists, for every session at once."""
        self._shared.update(add, remove, replace)

    def catalogue_of(self, lexicon: Lexicon) -> Catalogue:
        return self._shared.of(lexicon)

    def check_slots(self, thesauri: object) -> None:
        """Refuse a mapping with a list for a slot that the model lacks."""
        self._shared.check_slots(thesauri)

    def _stream(
        self,
        pairs: Iterator[tuple[Hashable, str]],
        batch_size: int,
        errors: str,
        now: datetime | None,
    ) -> Iterator[Turn]:
        if batch_size < 1 or errors not in ("raise", "mark"):
            raise UsageError('batch_size is at least 1, and errors is "raise" or "mark"')
        states: States = {}
        while batch := list(islice(pairs, batch_size)):
            sessions, texts = _columns(batch)
            for turn in self.parse_batch(texts, sessions, states, now=now):
                if turn.error and errors == "raise":
                    raise LimitError(turn.error)
                yield turn


def _columns(pairs: list[Any]) -> tuple[Sequence[Hashable], Sequence[str]]:
    """The session ids and the texts."""
    message = "parse_stream takes (session id, text) pairs, with ids such as strings or numbers"
    # A string or a mapping of two items would unpack as a pair.
    if any(issubclass(kind, str | Mapping) for kind in set(map(type, pairs))):
        raise UsageError(message)
    try:
        sessions, texts = zip(*pairs, strict=True)
        hash(sessions)
    except (TypeError, ValueError):
        raise UsageError(message) from None
    return sessions, texts


def load(
    model: StrPath | None = None,
    *,
    thesauri: StrPath | Thesauri | None = None,
    corrector: Rule | None = None,
    rules: StrPath | Iterable[StrPath] = (),
    wake_words: Iterable[str] = (),
    context_seconds: float = CONTEXT_SECONDS,
    device: str = "cpu",
) -> Pipeline:
    """Load a model folder, or the built-in model.

    `thesauri`, a folder or a mapping, replace the model's of the same names. `corrector` replaces
    the model's rule. `rules` are files of templates that win over the model.
    `wake_words` are passed over wherever a turn has them. In a live session, a follow-up refers to
    no request that is older than `context_seconds`.
    """
    if not isinstance(context_seconds, int | float) or not context_seconds >= 0:
        raise UsageError(f"context_seconds is a number from 0 up, not {context_seconds!r}")
    folder = open_folder(model)
    threads = own_threads() if folder.spec.pieces else 1  # only a transformer is worth sharing out
    predictor = Predictor(open_graphs(folder.path, device, threads), folder.featuriser)
    matcher = Matcher(
        folder.spec, _read_rules(rules), folder.memorised, _read_rules(folder.templates)
    )
    lexicon = Lexicon.of(folder.thesauri or {}, {} if thesauri is None else thesauri)
    if unused := sorted(set(lexicon.slots) - set(folder.spec.slots) - matcher.lists):
        slots = ", ".join(folder.spec.slots) or "none"
        log.warning("No slot for the thesauri %s; the model has %s", ", ".join(unused), slots)
    engine = Engine(predictor, matcher, WakeWords(wake_words), context_seconds)
    return Pipeline(engine, lexicon, folder.gate, corrector)


def _read_rules(files: StrPath | Iterable[StrPath] | None) -> "Rules | None":
    if not files:
        return None
    from silstm.templates import Rules, Templates

    return Rules(Templates.read(files))
