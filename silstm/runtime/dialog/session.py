"""One dialog: its state, and any thesauri of its own."""

import time
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NoReturn, TypedDict, Unpack

from silstm.errors import LimitError, UsageError
from silstm.files import StrPath
from silstm.lexicon import Lexicon, Thesauri
from silstm.runtime.catalogue import Catalogue, SharedCatalogue
from silstm.runtime.checks import bounded_texts, check_texts, iterable, json_arguments
from silstm.runtime.dialog.answers import MAX_CHOICES
from silstm.runtime.dialog.state import NEW_DIALOG, DialogState, PastRequest
from silstm.runtime.engine import Engine, States
from silstm.runtime.explanations import Explanation, explain
from silstm.runtime.nlu.request import Limit, Options
from silstm.types import MAX_ALTERNATIVES, MAX_SESSION_ENTRIES, Turn

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class ParseOptions(TypedDict, total=False):
    intents: Iterable[str | None] | None  # the only ones that may be chosen
    expect: str | None  # the slot that was just asked for
    confirm: bool  # whether a yes or a no was just asked for
    choices: Sequence[str] | None  # what was just offered
    alternatives: Sequence[str]  # the recogniser's other hypotheses, best first
    now: datetime | None  # the clock


class Session:
    """Made by `Pipeline.session`. Give a session its turns one at a time, in order."""

    def __init__(
        self,
        engine: Engine,
        shared: SharedCatalogue,
        state: Mapping[str, Any] | None,
        thesauri: Thesauri | Lexicon | None,
        defaults: Mapping[str, Any] | None,
    ) -> None:
        self._engine = engine
        self._shared = shared
        self._spec = engine.spec
        self._state = NEW_DIALOG if state is None else DialogState.from_dict(state)
        self._defaults = None if defaults is None else json_arguments(defaults, "defaults")
        self._own: Lexicon | None = None
        self._view: tuple[Catalogue, Lexicon, Catalogue] | None = None
        if thesauri is not None:
            self._keep(Lexicon.of(self._sized(thesauri)))

    def __reduce__(self) -> NoReturn:
        raise UsageError(
            "a session cannot be pickled or copied; keep `session.state`, which is JSON, and "
            "resume with `nlu.session(state=...)`"
        )

    @property
    def state(self) -> dict[str, Any]:
        """The last requests, as JSON. `Pipeline.session(state=...)` resumes from it."""
        return self._state.to_dict()

    def reset(self) -> None:
        """Forget the dialog so far. The session's thesauri and defaults stay."""
        self._state = NEW_DIALOG

    def remember(
        self,
        intent: str | None,
        arguments: Mapping[str, Any] | None = None,
        *,
        now: datetime | None = None,
    ) -> None:
        """Go on as if a turn had made this request, such as one that an LLM answered."""
        is_learned = intent not in self._engine.matcher.new_intents
        request = None
        if intent is not None and (not is_learned or self._spec.intent_number(intent)):
            given = {} if arguments is None else json_arguments(arguments, "arguments")
            request = PastRequest(intent, given, _seconds(now))
        self._state = self._state.after(request, is_learned=is_learned)

    def update_thesauri(
        self,
        *,
        add: Thesauri | None = None,
        remove: Thesauri | None = None,
        replace: Thesauri | None = None,
    ) -> None:
        """Change this session's own thesauri, as `Pipeline.update_thesauri` does the shared."""
        add, replace = self._sized(add), self._sized(replace)
        self._shared.check_slots(remove)
        self._keep((self._own or Lexicon.of({})).updated(add=add, remove=remove, replace=replace))

    def parse(self, text: str, **options: Unpack[ParseOptions]) -> Turn:
        """Parse the next turn, and remember its requests."""
        turn, self._state = self._parse(text, self._options(False, **options))
        return turn

    def peek(self, text: str, **options: Unpack[ParseOptions]) -> Turn:
        """Parse a partial transcript, and remember nothing."""
        return self._parse(text, self._options(True, **options))[0]

    def explain(
        self, text: str, *, data: StrPath | Iterable[StrPath] = (), **options: Unpack[ParseOptions]
    ) -> Explanation:
        """Why the next turn would parse as it does. Nothing is remembered.

        `data` is labelled files or folders, in which the nearest examples are found.
        """
        check_texts([text])
        checked = self._options(False, **options)
        return explain(self._engine, self._catalogue(), text, self._state, checked, data)

    def _parse(self, text: str, options: Options) -> tuple[Turn, DialogState]:
        """The turn, and the state after it."""
        if type(text) is not str:
            check_texts([text])
        states: States = {0: self._state}
        (turn,) = self._engine.parse((text,), (0,), states, self._catalogue(), options)
        if turn.error:
            raise LimitError(turn.error)
        return turn, states[0]

    def _options(
        self,
        is_partial: bool,
        /,
        intents: Iterable[str | None] | None = None,
        expect: str | None = None,
        confirm: bool = False,
        choices: Sequence[str] | None = None,
        alternatives: Sequence[str] = (),
        now: datetime | None = None,
    ) -> Options:
        if not isinstance(confirm, bool):
            raise UsageError(f"confirm is True or False, not {type(confirm).__name__}")
        return Options(
            None if intents is None else self._limit(intents, is_asking=expect is not None),
            None if expect is None else self._expected(expect),
            confirm,
            () if choices is None else bounded_texts(choices, "choices", MAX_CHOICES),
            bounded_texts(alternatives, "alternatives", MAX_ALTERNATIVES) if alternatives else (),
            is_partial,
            now,
            _seconds(now),
            self._defaults,
        )

    def _limit(self, intents: Iterable[str | None], is_asking: bool) -> Limit:
        names, new = list(iterable(intents, "intents")), self._engine.matcher.new_intents
        numbers = (self._spec.intent_number(name) for name in names if name not in new)
        return Limit(frozenset(numbers), is_asking, frozenset(n for n in new if n in names))

    def _expected(self, slot: str) -> str | None:
        """None for a slot that only a rule can fill: the network knows nothing of it."""
        if slot not in self._spec.slots and slot in list(self._engine.matcher.slots):
            return None
        self._spec.slot_number(slot)
        return slot

    def _catalogue(self) -> Catalogue:
        shared, own, view = self._shared.current, self._own, self._view
        if own is None:
            return shared
        if view is None or view[0] is not shared or view[1] is not own:
            view = self._view = shared, own, self._shared.of(shared.lexicon.overlaid(own))
        return view[2]

    def _sized(self, thesauri: Any) -> Any:
        """Refuse too many entries before any is indexed."""
        self._shared.check_slots(thesauri)
        if isinstance(thesauri, Mapping):
            _check_size(sum(len(v) for v in thesauri.values() if isinstance(v, list | tuple | set)))
        return thesauri

    def _keep(self, own: Lexicon) -> None:
        _check_size(len(own))
        self._own = own


def _seconds(now: datetime | None) -> float:
    if now is None:
        return time.time()
    if not isinstance(now, datetime):
        raise UsageError(f"now must be a datetime, not {now!r}")
    # Unlike `timestamp`, subtraction works for the first and last years too.
    zone = now.tzinfo or datetime.now().astimezone().tzinfo
    return (now.replace(tzinfo=zone) - _EPOCH).total_seconds()


def _check_size(entries: int) -> None:
    if entries > MAX_SESSION_ENTRIES:
        raise LimitError(
            f"a session's own thesauri hold at most {MAX_SESSION_ENTRIES:,} entries, not "
            f"{entries:,}; give larger lists to `load` or the pipeline's `update_thesauri`"
        )
