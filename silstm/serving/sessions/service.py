"""A turn's way through the server: read its session, parse, and write the session back.

Plain turns that arrive together share one batch of the network and two calls to the store. Any
other turn goes alone, through the library's `Session`.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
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
from silstm.serving.sessions.records import read_record, write_record
from silstm.serving.sessions.store import UNKNOWN, Change, Lists, NotMade, Store, StoreFull
from silstm.serving.sessions.thesauri import Indexes, Own, count_entries, merged
from silstm.types import Turn

_SHORT = 64  # characters; a hop to a thread would cost more than parsing this many
_FULL = (
    "the server has no room for a new session or list; try again later, delete the sessions that "
    "have ended, or raise --session-memory"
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
        is_quick = len(request.text) <= _SHORT and not self.models.current.is_slow
        try:
            if is_quick and request.is_plain:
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
        record, own, _ = await self._read(request, nlu)
        session = self._resume(nlu, request, record, own)
        return await aside(partial(session.explain, request.text, now=request.now), bulk=True)

    async def summary(self, session: str) -> SessionSummary:
        record, turns, lists = await self.store.whole(session)
        state = read_record(record)[0] or self.models.current.nlu.session().state
        return {"turns": turns, "state": state, "thesauri": count_entries(lists)}

    async def forget(self, session: str) -> None:
        (record,) = await self.store.records([session])
        await self.store.forget(session)
        self._indexes.drop(read_record(record)[1])

    async def _parse_without_memory(self, texts: Sequence[str]) -> list[Answer]:
        turns = self.models.current.nlu.parse_stream((None, text) for text in texts)
        return list(map(Answer, turns))

    async def _parse_with_memory(self, pairs: Sequence[tuple[str, str]]) -> list[Answer | None]:
        """None stands for a turn that has to go alone."""
        counts = Counter([session for session, _ in pairs])
        old = dict(zip(counts, await self.store.records(list(counts)), strict=True))
        states: dict[Hashable, DialogState] = {}
        for session, record in old.items():
            state, digest = read_record(record)
            if not digest:
                states[session] = DialogState.from_dict(state) if state else NEW_DIALOG
        answers: list[Answer | None] = [None] * len(pairs)
        places = [place for place, (session, _) in enumerate(pairs) if session in states]
        if not places:
            return answers
        sessions, texts = zip(*[pairs[place] for place in places], strict=True)
        turns = self.models.current.nlu.parse_batch(texts, sessions, states, live=True)
        saved = {session: state.to_dict() for session, state in states.items()}
        changes = [
            Change(session, old[session], write_record(saved[session], ""), count)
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
                state = saved[session]
                answers[place] = Answer(
                    turn, {"turns": turns_so_far[session], "state": state, "thesauri": {}}
                )
        return answers

    async def _parse_alone(self, request: ParseRequest) -> Answer | None:
        """None if another turn changed the session meanwhile: this one has to follow it."""
        model, name = self.models.current, request.session_id
        old, own, new_lists = await self._read(request, model.nlu)
        session = self._resume(model.nlu, request, old, own)
        if request.remember is not None:
            session.remember(request.remember)
        method = session.peek if request.partial else session.parse
        parse = partial(method, request.text, **request.hints)
        turn = await aside(parse) if request.length > _SHORT or model.is_slow else parse()
        if name is None and request.state is None:
            return Answer(turn)
        turns = 0 if request.partial else 1
        if name is not None:
            new = write_record(session.state, own.digest)
            (total,) = await self.store.swap([Change(name, old, new, turns, new_lists)])
            if total is NotMade.NO_ROOM:
                raise StoreFull(_FULL)
            if total is NotMade.OVERTAKEN:
                return None
            turns = total
        return Answer(turn, {"turns": turns, "state": session.state, "thesauri": own.counts})

    async def _read(self, request: TurnRequest, nlu: Pipeline) -> tuple[bytes, Own, Lists | None]:
        """The session's record, the turn's own thesauri, and their lists if they have changed."""
        name, given = request.session_id, request.thesauri
        if name is not None and not given:
            (record,) = await self.store.records([name])
            if own := self._indexes.cached(read_record(record)[1]):
                return record, own, None
        nlu.check_slots(given)
        stored = UNKNOWN if name is None else await self.store.whole(name)
        lists = merged(stored.lists, given) if given else stored.lists
        own = await self._indexes.of(lists, nlu)
        return stored.record, own, None if lists == stored.lists else lists

    def _resume(self, nlu: Pipeline, request: TurnRequest, record: bytes, own: Own) -> Session:
        if request.state is not None:
            return nlu.session(state=request.state, thesauri=own.lexicon)
        try:
            return nlu.session(state=read_record(record)[0], thesauri=own.lexicon)
        except UsageError:
            # The memory names an intent that a new model lacks. Refusing the turn would leave
            # the session stuck until it expired.
            self.metrics.resets.inc()
            return nlu.session(thesauri=own.lexicon)
