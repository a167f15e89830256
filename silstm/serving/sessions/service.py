"""A turn's way through the server: read its session, parse, and write the session back.

Plain turns that arrive together share one batch of the network and two calls to the store. Any
other turn goes alone, through the library's `Session`.
"""

from collections.abc import Hashable, Sequence
from functools import partial

from silstm.errors import UsageError
from silstm.runtime import Pipeline, Session
from silstm.serving.metrics import Metrics
from silstm.serving.microbatch import MicroBatcher, aside
from silstm.serving.reload import Models
from silstm.serving.schemas import ParseRequest
from silstm.serving.sessions.records import State, read_record, write_record
from silstm.serving.sessions.store import Change, Store
from silstm.serving.sessions.thesauri import Indexes, Own, merged
from silstm.types import Turn

_SHORT = 64  # characters; a hop to a thread would cost more than parsing this many


class SessionService:
    def __init__(self, models: Models, store: Store, metrics: Metrics, ttl: float) -> None:
        self.models = models
        self.store = store
        self.metrics = metrics
        self._indexes = Indexes(ttl)
        self._with_memory = MicroBatcher(self._parse_with_memory)
        # Apart from those, so that they neither wait for a store that is down nor fail with it.
        self._without_memory = MicroBatcher(self._parse_without_memory)

    async def parse(self, request: ParseRequest) -> Turn:
        turn = None
        if request.is_plain and len(request.text) <= _SHORT and not self.models.current.is_slow:
            if request.session_id is None:
                turn = await self._without_memory.submit(request.text)
            else:
                turn = await self._with_memory.submit((request.session_id, request.text))
        while turn is None:
            turn = await self._parse_alone(request)
        if not turn.partial:
            self.metrics.count_turn(turn)
        return turn

    async def state(self, session: str) -> State:
        (record,) = await self.store.records([session])
        return read_record(record)[0] or self.models.current.nlu.session().state

    async def forget(self, session: str) -> None:
        (record,) = await self.store.records([session])
        await self.store.forget(session)
        self._indexes.drop(read_record(record)[1])

    async def _parse_without_memory(self, texts: Sequence[str]) -> list[Turn]:
        return list(self.models.current.nlu.parse_stream((None, text) for text in texts))

    async def _parse_with_memory(self, pairs: Sequence[tuple[str, str]]) -> list[Turn | None]:
        """None stands for a turn that has to go alone."""
        sessions = list({session: None for session, _ in pairs})
        old = dict(zip(sessions, await self.store.records(sessions), strict=True))
        model = self.models.current
        nlu, known, of_cell = model.nlu, model.records.cells, model.records.of_cell
        cells: dict[Hashable, int] = {s: known[r] for s, r in old.items() if r in known}
        if not cells:
            return [None] * len(pairs)
        owners, texts = zip(*[pair for pair in pairs if pair[0] in cells], strict=True)
        turns = iter(nlu.engine.parse(texts, owners, cells, nlu.catalogue))
        changes = [Change(s, old[s], of_cell[cells[s]]) for s in sessions if s in cells]
        made = await self.store.swap(changes)
        kept = {change.session for change, done in zip(changes, made, strict=True) if done}
        parsed = [next(turns) if session in cells else None for session, _ in pairs]
        return [turn if s in kept else None for turn, (s, _) in zip(parsed, pairs, strict=True)]

    async def _parse_alone(self, request: ParseRequest) -> Turn | None:
        """None if another turn changed the session meanwhile: this one has to follow it."""
        model, name = self.models.current, request.session_id
        old, own, thesauri = await self._read(request, model.nlu)
        session = self._resume(model.nlu, read_record(old)[0], own)
        if request.remember is not None:
            session.remember(request.remember)
        alternatives = request.alternatives or ()
        parse = partial(
            session.peek if request.partial else session.parse,
            request.text,
            intents=request.intents,
            expect=request.expect,
            alternatives=alternatives,
            now=request.now,
        )
        is_long = len(request.text) + sum(map(len, alternatives)) > _SHORT
        turn = await aside(parse) if is_long or model.is_slow else parse()
        new = write_record(session.state, own.digest)
        if name is None or (request.partial and new == old):
            return turn
        (made,) = await self.store.swap([Change(name, old, new, thesauri)])
        return turn if made else None

    async def _read(self, request: ParseRequest, nlu: Pipeline) -> tuple[bytes, Own, bytes]:
        """The session's record, the turn's own thesauri, and their JSON if it has to be stored."""
        name, given = request.session_id, request.thesauri
        if name is not None and not given:
            (record,) = await self.store.records([name])
            if own := self._indexes.cached(read_record(record)[1]):
                return record, own, b""
        nlu.check_slots(given)
        record, stored = (b"", b"") if name is None else await self.store.whole(name)
        thesauri = merged(stored, given) if given else stored
        own = await self._indexes.of(thesauri, nlu)
        return record, own, b"" if thesauri == stored else thesauri

    def _resume(self, nlu: Pipeline, state: State | None, own: Own) -> Session:
        try:
            return nlu.session(state=state, thesauri=own.lexicon)
        except UsageError:
            # The memory names an intent that a new model lacks. Refusing the turn would leave
            # the session stuck until it expired.
            self.metrics.resets.inc()
            return nlu.session(thesauri=own.lexicon)
