"""A turn's way through the server: read its session, parse, and write the session back.

Plain turns that arrive together share one batch of the network and two calls to the store. Any
other turn goes alone, through the library's `Session`.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from silstm.errors import UsageError
from silstm.runtime import Pipeline, Session
from silstm.runtime.dialog.state import NEW_DIALOG, DialogState
from silstm.runtime.explanations import Explanation
from silstm.serving.metrics import Metrics
from silstm.serving.microbatch import MicroBatcher, aside
from silstm.serving.reload import Models
from silstm.serving.schemas import ParseRequest, SessionSummary, TurnRequest
from silstm.serving.sessions.records import Record, read_record, write_record
from silstm.serving.sessions.store import UNKNOWN, Change, Lists, NotMade, Store, StoreFull
from silstm.serving.sessions.thesauri import Indexes, Own, count_entries, merged
from silstm.types import Arguments, Turn

_FULL = (
    "the server has no room for a new session, or for more in this one; try again later, delete "
    "the sessions that have ended, or raise --session-memory"
)


class Answer(NamedTuple):
    turn: Turn
    session: SessionSummary | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = self.turn.to_dict()
        if self.session is not None:
            fields["session"] = self.session
        return fields


class SessionService:
    def __init__(self, models: Models, store: Store, indexes: Indexes, metrics: Metrics) -> None:
        self.models = models
        self.store = store
        self.metrics = metrics
        self._indexes = indexes
        self._with_memory = MicroBatcher(self._parse_with_memory)
        # Apart from those, so that they neither wait for a store that is down nor fail with it.
        self._without_memory = MicroBatcher(self._parse_without_memory)

    async def parse(self, request: ParseRequest) -> Answer:
        answer = None
        try:
            if request.is_plain and self.models.current.is_quick(len(request.text)):
                if request.session_id is None:
                    answer = await self._without_memory.submit(request.text)
                else:
                    answer = await self._with_memory.submit((request.session_id, request.text))
            while answer is None:
                answer = await self._parse_alone(request)
        except StoreFull:
            self.metrics.refused.inc()
            raise
        if not request.partial:
            self.metrics.count_turn(answer.turn)
        return answer

    async def explain(self, request: TurnRequest) -> Explanation:
        nlu = self.models.current.nlu
        raw, own, _ = await self._read(request, nlu)
        session, _ = _resume(nlu, request, read_record(raw), own)
        return await aside(partial(session.explain, request.text, **request.hints), bulk=True)

    async def summary(self, session: str) -> SessionSummary:
        raw, turns, lists = await self.store.whole(session)
        return _summary(turns, read_record(raw), count_entries(lists))

    async def forget(self, session: str) -> None:
        (raw,) = await self.store.records([session])
        await self.store.forget(session)
        with suppress(UsageError):  # a later release's record, whose index no worker here built
            self._indexes.drop(read_record(raw).digest)

    async def _parse_without_memory(self, texts: Sequence[str]) -> list[Answer]:
        turns = self.models.current.nlu.parse_stream((None, text) for text in texts)
        return list(map(Answer, turns))

    async def _parse_with_memory(self, pairs: Sequence[tuple[str, str]]) -> list[Answer | None]:
        """None stands for a turn that has to go alone."""
        counts = Counter([session for session, _ in pairs])
        old = dict(zip(counts, await self.store.records(list(counts)), strict=True))
        states: dict[Hashable, DialogState] = {}
        for session, raw in old.items():
            with suppress(UsageError):  # a record that cannot be read fails its own turn, alone
                state, digest, defaults = read_record(raw)
                if not digest and not defaults:
                    states[session] = DialogState.from_dict(state) if state else NEW_DIALOG
        answers: list[Answer | None] = [None] * len(pairs)
        places = [place for place, (session, _) in enumerate(pairs) if session in states]
        if not places:
            return answers
        sessions, texts = zip(*[pairs[place] for place in places], strict=True)
        turns = self.models.current.nlu.parse_batch(texts, sessions, states, live=True)
        saved = {session: Record(state.to_dict()) for session, state in states.items()}
        changes = [
            Change(session, old[session], write_record(saved[session]), count)
            for session, count in counts.items()
            if session in states
        ]
        turns_so_far = {
            change.session: total - change.turns
            for change, total in zip(changes, await self.store.swap(changes), strict=True)
            if isinstance(total, int)
        }
        for place, session, turn in zip(places, sessions, turns, strict=True):
            if session in turns_so_far:
                turns_so_far[session] += 1
                answers[place] = Answer(turn, _summary(turns_so_far[session], saved[session], {}))
        return answers

    async def _parse_alone(self, request: ParseRequest) -> Answer | None:
        """None if another turn changed the session meanwhile: this one has to follow it."""
        model, name = self.models.current, request.session_id
        old, own, new_lists = await self._read(request, model.nlu)
        session, defaults = _resume(model.nlu, request, read_record(old), own)
        method = session.peek if request.partial else session.parse
        parse = partial(method, request.text, **request.hints)
        turn = parse() if model.is_quick(request.length) else await aside(parse)
        if name is None and request.state is None:
            return Answer(turn)
        record, turns = Record(session.state, own.digest, defaults), 0 if request.partial else 1
        if name is not None:
            new = write_record(record)
            (total,) = await self.store.swap([Change(name, old, new, turns, new_lists)])
            if total is NotMade.NO_ROOM:
                raise StoreFull(_FULL)
            if total is NotMade.OVERTAKEN:
                return None
            turns = total
        return Answer(turn, _summary(turns, record, own.counts))

    async def _read(self, request: TurnRequest, nlu: Pipeline) -> tuple[bytes, Own, Lists | None]:
        """The session's record, the turn's own thesauri, and their lists if they have changed."""
        name, given = request.session_id, request.thesauri
        if name is not None and not given:
            (record,) = await self.store.records([name])
            if own := self._indexes.cached(read_record(record).digest):
                return record, own, None
        nlu.check_slots(given)
        stored = UNKNOWN if name is None else await self.store.whole(name)
        lists = merged(stored.lists, given) if given else stored.lists
        own = await self._indexes.of(lists, nlu)
        return stored.record, own, None if lists == stored.lists else lists


def _resume(
    nlu: Pipeline, request: TurnRequest, stored: Record, own: Own
) -> tuple[Session, Arguments | None]:
    """The session in which a turn is said, and its defaults. What the turn brings wins."""
    defaults = stored.defaults if request.defaults is None else request.defaults or None
    state = request.state or stored.state
    session = nlu.session(state=state, thesauri=own.lexicon, defaults=defaults)
    match request.remember:
        case str(intent):
            session.remember(intent, now=request.now)
        case dict(done):
            session.remember(done["intent"], done.get("arguments"), now=request.now)
    return session, defaults


def _summary(turns: int, record: Record, thesauri: dict[str, int]) -> SessionSummary:
    state, defaults = record.state or NEW_DIALOG.to_dict(), record.defaults or {}
    return {"turns": turns, "state": state, "thesauri": thesauri, "defaults": defaults}
