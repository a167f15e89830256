"""One dialog: its memory cell, and any thesauri of its own."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from silstm.errors import LimitError, UsageError
from silstm.lexicon import Lexicon, Thesauri
from silstm.runtime import memory
from silstm.runtime.alternatives import vote
from silstm.runtime.engine import NO_HINTS, Catalogue, Hints
from silstm.runtime.intents import Limit
from silstm.text.normalise import match_key
from silstm.types import MAX_ALTERNATIVES, MAX_SESSION_ENTRIES, Turn

if TYPE_CHECKING:
    from silstm.runtime.pipeline import Pipeline

_PARTIAL = Hints(partial=True)


class Session:
    """Made by `Pipeline.session`. Give a session its turns one at a time, in order."""

    def __init__(
        self, nlu: "Pipeline", state: Mapping[str, Any] | None, thesauri: Thesauri | Lexicon | None
    ) -> None:
        self._nlu = nlu
        self._spec = nlu.spec
        self._cell = 0 if state is None else memory.from_state(state, self._spec)
        self._own: Lexicon | None = None
        self._view: tuple[Catalogue, Lexicon, Catalogue] | None = None
        if thesauri is not None:
            self._keep(Lexicon.of(self._sized(thesauri)))

    @property
    def state(self) -> dict[str, Any]:
        """The memory cell, as JSON. `Pipeline.session(state=...)` resumes from it."""
        return memory.to_state(self._cell, self._spec)

    def reset(self) -> None:
        """Forget the dialog so far. The session's thesauri stay."""
        self._cell = 0

    def remember(self, intent: str | None) -> None:
        """Set the memory cell as if a turn had had this intent."""
        self._cell = memory.after(self._cell, self._spec.intent_number(intent))

    def update_thesauri(
        self,
        *,
        add: Thesauri | None = None,
        remove: Thesauri | None = None,
        replace: Thesauri | None = None,
    ) -> None:
        """Change this session's own thesauri, as `Pipeline.update_thesauri` does the shared."""
        add, replace = self._sized(add), self._sized(replace)
        self._nlu.check_slots(remove)
        self._keep((self._own or Lexicon.of({})).updated(add=add, remove=remove, replace=replace))

    def parse(
        self,
        text: str,
        *,
        intents: Iterable[str | None] | None = None,
        expect: str | None = None,
        alternatives: Sequence[str] = (),
        now: datetime | None = None,
    ) -> Turn:
        """Parse the next turn, and remember its intent.

        `intents` limits the intents, `expect` names the slot that was just asked for,
        `alternatives` are the recogniser's other hypotheses, best first, and `now` is the clock.
        """
        turn, self._cell = self._parse(text, intents, expect, alternatives, now, False)
        return turn

    def peek(
        self,
        text: str,
        *,
        intents: Iterable[str | None] | None = None,
        expect: str | None = None,
        alternatives: Sequence[str] = (),
        now: datetime | None = None,
    ) -> Turn:
        """Parse a partial transcript, and remember nothing."""
        return self._parse(text, intents, expect, alternatives, now, True)[0]

    def _parse(
        self,
        text: str,
        intents: Iterable[str | None] | None,
        expect: str | None,
        alternatives: Sequence[str],
        now: datetime | None,
        partial: bool,
    ) -> tuple[Turn, int]:
        if not isinstance(text, str):
            check_texts([text])
        hints, cell = _PARTIAL if partial else NO_HINTS, self._cell
        if intents is not None or expect is not None or now is not None:
            hints = self._hints(intents, expect, partial, now)
            cell = cell if expect is None else self._asking(expect, hints.limit)
        catalogue = self._nlu.catalogue if self._own is None else self._catalogue(self._own)
        turn, cell_after = self._nlu.engine.parse_one(text, cell, catalogue, hints)
        if turn.error:
            raise LimitError(turn.error)
        if expect is not None and cell > 1 and self._is_bare_answer(turn, expect):
            turn, cell_after = self._nlu.engine.answer(turn, cell // 2, catalogue, hints), cell
        if alternatives:
            self._vote(turn, _listed(alternatives, "alternatives"), cell, catalogue, hints)
        return turn, cell_after

    def _vote(
        self, turn: Turn, texts: list[str], cell: int, catalogue: Catalogue, hints: Hints
    ) -> None:
        if len(texts) > MAX_ALTERNATIVES:
            raise LimitError(f"a turn takes at most {MAX_ALTERNATIVES} alternatives; give the best")
        check_texts(texts)
        cells: dict[Hashable, int] = dict.fromkeys(range(len(texts)), cell)
        others = self._nlu.engine.parse(texts, list(cells), cells, catalogue, hints)
        for other in others:
            if other.error:
                raise LimitError(f"an alternative: {other.error}")
        vote(turn, others, catalogue.corrector, {*self._spec.uncorrected, *self._spec.slot_types})

    def _hints(
        self,
        intents: Iterable[str | None] | None,
        expect: str | None,
        partial: bool,
        now: datetime | None,
    ) -> Hints:
        if expect is not None:
            self._spec.slot_number(expect)
        if now is not None and not isinstance(now, datetime):
            raise UsageError(f"now must be a datetime, not {now!r}")
        limit = None
        if intents is not None:
            numbers = map(self._spec.intent_number, _listed(intents, "intents"))
            limit = Limit(frozenset(numbers), asking=expect is not None)
        return Hints(limit, expect, partial, now)

    def _asking(self, slot: str, limit: Limit | None) -> int:
        """The memory under an open question: the dialog is about an intent that takes the slot."""
        owners = [n for n, slots in enumerate(self._spec.allowed) if n and slot in slots]
        owners = [n for n in owners if limit and n in limit.intents] or owners
        if self._cell // 2 in owners or not owners:
            return self._cell & ~1
        return 2 * owners[0]

    def _is_bare_answer(self, turn: Turn, expect: str) -> bool:
        """Whether a turn is nothing but names that were read in pieces, or for another intent."""
        spec, names = self._spec, {slot.name for slot in turn.slots}
        if not names or not spec.slot_types.keys().isdisjoint({expect, *names}):
            return False
        is_foreign = expect not in spec.allowed[spec.intent_number(turn.intent)]
        heard = match_key("".join(slot.text for slot in turn.slots))
        return (is_foreign or names == {expect}) and heard == match_key(turn.text)

    def _catalogue(self, own: Lexicon) -> Catalogue:
        shared, view = self._nlu.catalogue, self._view
        if view is None or view[0] is not shared or view[1] is not own:
            view = self._view = shared, own, self._nlu.catalogue_of(shared.lexicon.overlaid(own))
        return view[2]

    def _sized(self, thesauri: Any) -> Any:
        """Refuse too many entries before any is indexed."""
        self._nlu.check_slots(thesauri)
        if isinstance(thesauri, Mapping):
            _check_size(sum(len(v) for v in thesauri.values() if isinstance(v, list | tuple | set)))
        return thesauri

    def _keep(self, own: Lexicon) -> None:
        _check_size(len(own))
        self._own = own


def check_texts(texts: Iterable[object]) -> None:
    for kind in set(map(type, texts)):
        if not issubclass(kind, str):
            raise UsageError(f"a turn is a str, not {kind.__name__}")


def _listed(items: Any, name: str) -> list[Any]:
    if isinstance(items, str):
        raise UsageError(f"{name} is a list: write {name}=[{items!r}]")
    return list(items)


def _check_size(entries: int) -> None:
    if entries > MAX_SESSION_ENTRIES:
        raise LimitError(
            f"a session's own thesauri hold at most {MAX_SESSION_ENTRIES:,} entries, not "
            f"{entries:,}; give larger lists to `load` or the pipeline's `update_thesauri`"
        )
