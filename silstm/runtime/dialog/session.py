"""One dialog: its memory cell, and any thesauri of its own."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NoReturn

from silstm.errors import LimitError, UsageError
from silstm.files import StrPath
from silstm.lexicon import Lexicon, Thesauri
from silstm.model import memory
from silstm.runtime.catalogue import Catalogue, SharedCatalogue
from silstm.runtime.checks import bounded_texts, check_texts, iterable
from silstm.runtime.dialog.answers import MAX_CHOICES, Answer, is_non_answer, is_stop, read_answer
from silstm.runtime.dialog.nbest import vote
from silstm.runtime.dialog.wake import WakeWords, restore
from silstm.runtime.engine import Engine
from silstm.runtime.explanations import Explanation, explain
from silstm.runtime.nlu.intents import Limit
from silstm.runtime.nlu.turns import NO_HINTS, Hints
from silstm.text.normalise import match_key
from silstm.types import MAX_ALTERNATIVES, MAX_SESSION_ENTRIES, MAX_TURN_CHARACTERS, Turn
from silstm.values import resolve

_LONGEST_NAME, _SURE_REFUSAL = 8, 0.7


class Session:
    """Made by `Pipeline.session`. Give a session its turns one at a time, in order."""

    def __init__(
        self,
        engine: Engine,
        shared: SharedCatalogue,
        wake_words: WakeWords,
        state: Mapping[str, Any] | None,
        thesauri: Thesauri | Lexicon | None,
    ) -> None:
        self._engine = engine
        self._shared = shared
        self._wake_words = wake_words
        self._spec = engine.spec
        self._cell = memory.EMPTY if state is None else memory.from_state(state, self._spec)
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
        """The memory cell, as JSON. `Pipeline.session(state=...)` resumes from it."""
        return memory.to_state(self._cell, self._spec)

    def reset(self) -> None:
        """Forget the dialog so far. The session's thesauri stay."""
        self._cell = memory.EMPTY

    def remember(self, intent: str | None) -> None:
        """Set the memory cell as if a turn had had this intent."""
        self._cell = memory.after(self._cell, self._intent_number(intent))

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

    def parse(
        self,
        text: str,
        *,
        intents: Iterable[str | None] | None = None,
        expect: str | None = None,
        confirm: bool = False,
        choices: Sequence[str] | None = None,
        alternatives: Sequence[str] = (),
        now: datetime | None = None,
    ) -> Turn:
        """Parse the next turn, and remember its intent.

        `intents` limits the intents, `expect` names the slot that was just asked for,
        `confirm` says that a yes or a no was asked for, `choices` are what was just offered,
        `alternatives` are the recogniser's other hypotheses, best first, and `now` is the clock.
        """
        hints = self._hints(intents, expect, now, partial=False)
        turn, self._cell = self._parse(text, hints, confirm, choices, alternatives)
        return turn

    def peek(
        self,
        text: str,
        *,
        intents: Iterable[str | None] | None = None,
        expect: str | None = None,
        confirm: bool = False,
        choices: Sequence[str] | None = None,
        alternatives: Sequence[str] = (),
        now: datetime | None = None,
    ) -> Turn:
        """Parse a partial transcript, and remember nothing."""
        hints = self._hints(intents, expect, now, partial=True)
        return self._parse(text, hints, confirm, choices, alternatives)[0]

    def explain(
        self,
        text: str,
        *,
        data: StrPath | Iterable[StrPath] = (),
        now: datetime | None = None,
    ) -> Explanation:
        """Why the next turn would parse as it does. Nothing is remembered.

        `data` is labelled files or folders, in which the nearest examples are found.
        """
        check_texts([text])
        catalogue, hints = self._catalogue(), self._hints(None, None, now, partial=False)
        heard = self._wake_words.blank(text, catalogue.lexicon)
        return explain(self._engine, catalogue, text, heard, self._cell, hints, data)

    def _parse(
        self,
        text: str,
        hints: Hints,
        confirm: bool,
        choices: Sequence[str] | None,
        alternatives: Sequence[str],
    ) -> tuple[Turn, int]:
        """The turn, and the memory cell after it."""
        is_plain = confirm is False and choices is None and not alternatives
        if is_plain and type(text) is str and not self._wake_words:  # nearly every turn
            return self._request(text, hints, [], self._catalogue())
        check_texts([text])
        if not isinstance(confirm, bool):
            raise UsageError(f"confirm is True or False, not {type(confirm).__name__}")
        offered = [] if choices is None else bounded_texts(choices, "choices", MAX_CHOICES)
        others = (
            bounded_texts(alternatives, "alternatives", MAX_ALTERNATIVES) if alternatives else []
        )
        catalogue = self._catalogue()
        heard = self._wake_words.blank(text, catalogue.lexicon)
        is_asked = (confirm or offered) and len(text) <= MAX_TURN_CHARACTERS
        if is_asked and (answer := read_answer(heard, confirm, offered)):
            turn, cell = self._answer(heard, answer, hints, others, catalogue)
        else:
            turn, cell = self._request(heard, hints, others, catalogue)
        return restore(turn, text), cell

    def _answer(
        self, text: str, answer: Answer, hints: Hints, alternatives: list[str], catalogue: Catalogue
    ) -> tuple[Turn, int]:
        """An answer is out of scope and leaves the memory, unless a command comes with it."""
        command = "" if answer.rest is None else text[answer.rest :]
        turn, cell = self._request(command.rjust(len(text)), hints, alternatives, catalogue)
        if turn.intent == self._spec.intents[0]:
            turn, cell = self._nothing(text, hints, catalogue)
        turn.confirmed, turn.choice = answer.confirmed, answer.choice
        return turn, cell

    def _nothing(self, text: str, hints: Hints, catalogue: Catalogue) -> tuple[Turn, int]:
        """A turn that asks for nothing, as an empty one does."""
        return self._engine.parse_one(" " * len(text), self._cell, catalogue, hints)

    def _request(
        self, text: str, hints: Hints, alternatives: list[str], catalogue: Catalogue
    ) -> tuple[Turn, int]:
        """What the network makes of a turn."""
        if hints.expect is not None and self._engine.split(text).symbols:
            cell = self._asking(hints.expect, hints.limit)
            turn, cell_after = self._reply(text, hints.expect, cell, hints, catalogue)
        else:
            cell = self._cell
            turn, cell_after = self._engine.parse_one(text, cell, catalogue, hints)
        if turn.error:
            raise LimitError(turn.error)
        if alternatives:
            self._vote(turn, alternatives, cell, catalogue, hints)
        return turn, cell_after

    def _reply(
        self, text: str, expect: str, cell: int, hints: Hints, catalogue: Catalogue
    ) -> tuple[Turn, int]:
        """The turn after a question for the slot `expect`."""
        turn, cell_after = self._engine.parse_one(text, cell, catalogue, hints)

        def is_listed(heard: str) -> bool:
            return catalogue.corrector.look_up(expect, heard, fuzzy=False).listed

        if turn.source == "rule":
            return turn, cell_after
        if not is_non_answer(text):
            is_value = self._is_bare_answer(turn, expect) or self._is_refused_value(turn, expect)
        else:
            is_value = is_listed(text) and not is_stop(text)
            # 现在 is a filler in most turns, but a value of a time slot.
            if not is_value and not all(s.resolved or is_listed(s.text) for s in turn.slots):
                return self._nothing(text, hints, catalogue)
        if is_value and (asked := memory.last_intent(cell)):
            return self._engine.answer(turn, asked, catalogue, hints), cell
        return turn, cell_after

    def _vote(
        self, turn: Turn, texts: list[str], cell: int, catalogue: Catalogue, hints: Hints
    ) -> None:
        texts = [self._wake_words.blank(text, catalogue.lexicon) for text in texts]
        cells: dict[Hashable, int] = dict.fromkeys(range(len(texts)), cell)
        others = self._engine.parse(texts, list(cells), cells, catalogue, hints)
        vote(turn, others, catalogue.corrector, {*self._spec.uncorrected, *self._spec.slot_types})

    def _hints(
        self,
        intents: Iterable[str | None] | None,
        expect: str | None,
        now: datetime | None,
        partial: bool,
    ) -> Hints:
        if intents is None and expect is None and now is None and not partial:
            return NO_HINTS
        is_asking = expect is not None
        if isinstance(expect, str) and expect in self._engine.explicit.slots - set(
            self._spec.slots
        ):
            expect = None  # only a rule can fill it, and the network knows nothing of it
        if expect is not None:
            self._spec.slot_number(expect)
        if now is not None and not isinstance(now, datetime):
            raise UsageError(f"now must be a datetime, not {now!r}")
        limit = None
        if intents is not None:
            names, new = list(iterable(intents, "intents")), self._engine.explicit.new_intents
            numbers = (self._spec.intent_number(name) for name in names if name not in new)
            of_rules = frozenset(name for name in new if name in names)
            limit = Limit(frozenset(numbers), is_asking, of_rules)
        return Hints(limit, expect, partial, now)

    def _asking(self, slot: str, limit: Limit | None) -> int:
        """The memory under an open question: the dialog is about an intent that takes the slot."""
        owners = [n for n, slots in enumerate(self._spec.allowed) if n and slot in slots]
        owners = [n for n in owners if limit and n in limit.intents] or owners
        last = memory.last_intent(self._cell)
        return memory.cell_of(last if last in owners or not owners else owners[0])

    def _is_bare_answer(self, turn: Turn, expect: str) -> bool:
        """Whether a turn is nothing but names that were read in pieces, or for another intent."""
        spec, names = self._spec, {slot.name for slot in turn.slots}
        if not names or not spec.slot_types.keys().isdisjoint({expect, *names}):
            return False
        is_foreign = expect not in spec.allowed[self._intent_number(turn.intent)]
        heard = match_key("".join(slot.text for slot in turn.slots))
        return (is_foreign or names == {expect}) and heard == match_key(turn.text)

    def _intent_number(self, name: str | None) -> int:
        """An intent that only a rule has is out of scope to the network and its memory."""
        return 0 if name in self._engine.explicit.new_intents else self._spec.intent_number(name)

    def _is_refused_value(self, turn: Turn, expect: str) -> bool:
        """Whether a refused turn is a value of the slot's type, or a name.

        A model of few examples refuses a short answer just for being new to it, but unsurely.
        """
        if turn.intents[0].in_scope:
            return False
        if kind := self._spec.slot_types.get(expect):
            return resolve(turn.text, kind) is not None
        length = len(self._engine.split(turn.text).symbols)
        is_unsure = self._spec.refuses_unfamiliar and turn.confidence < _SURE_REFUSAL
        return is_unsure and length <= _LONGEST_NAME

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


def _check_size(entries: int) -> None:
    if entries > MAX_SESSION_ENTRIES:
        raise LimitError(
            f"a session's own thesauri hold at most {MAX_SESSION_ENTRIES:,} entries, not "
            f"{entries:,}; give larger lists to `load` or the pipeline's `update_thesauri`"
        )
