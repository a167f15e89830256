import asyncio
from datetime import datetime, timedelta

import pytest

from silstm.errors import UsageError
from silstm.load_options import LoadOptions
from silstm.serving.metrics import Metrics
from silstm.serving.reload import Models
from silstm.serving.schemas import ParseRequest
from silstm.serving.sessions.memory_store import MemoryStore
from silstm.serving.sessions.service import SessionService
from silstm.serving.sessions.store import Change, StoreFull
from silstm.serving.sessions.thesauri import Indexes

ROUTE, SONG, CALL, CANCEL = "导航去机场", "我想听周杰伦的青花瓷", "打电话给10086", "取消"


@pytest.fixture(scope="module")
def models(private_cache):
    return Models(LoadOptions())


@pytest.fixture
def serving(models):
    """Make a service. It has room for one index, so that it has to build the others again."""

    def service(store=None, size=2**20):
        metrics = Metrics()
        store = store or MemoryStore(60, size, metrics)
        return SessionService(models, store, Indexes(60, 40_000), metrics)

    return service


def parse(service, text, session_id="a", **options):
    return service.parse(ParseRequest(text=text, session_id=session_id, **options))


@pytest.mark.parametrize("options", [{}, {"thesauri": {"song": ["晚风"]}}], ids=["batch", "alone"])
def test_a_turn_that_another_worker_overtakes_is_parsed_after_it(serving, options):
    class Overtaken(MemoryStore):
        rival = None

        async def swap(self, changes):
            rival, self.rival = self.rival, None
            if rival:
                await parse(rival, CALL)
            return await super().swap(changes)

    async def use(store):
        ours, theirs = serving(store), serving(store)
        await parse(ours, ROUTE)
        store.rival = theirs
        return await parse(ours, CANCEL, **options)

    turn, session = asyncio.run(use(Overtaken(60, 2**20, Metrics())))
    assert (turn.intent, session["turns"]) == ("phone_call.cancel", 3)


@pytest.mark.parametrize("slow", [False, True])
def test_turns_that_arrive_together_keep_their_own_memories(
    serving, models, nlu, monkeypatch, slow
):
    monkeypatch.setattr(models.current, "is_slow", slow)
    firsts = list(zip("abc", [ROUTE, SONG, CALL], strict=True))
    seconds = [(session, CANCEL) for session in ("c", None, "a", "b")]

    async def use(service):
        turns = []
        for pairs in (firsts, seconds):
            answers = await asyncio.gather(*[parse(service, text, name) for name, text in pairs])
            turns += [answer.turn for answer in answers]
        return turns

    turns = asyncio.run(use(serving()))
    assert [t.intent for t in turns] == [t.intent for t in nlu.parse_stream(firsts + seconds)]


def test_turns_of_one_session_that_arrive_together_are_each_counted(serving):
    async def use(service):
        hints = [{}, {}, {"expect": "destination"}, {}, {"partial": True}]
        answers = await asyncio.gather(*[parse(service, ROUTE, **given) for given in hints])
        return [answer.session["turns"] for answer in answers[:4]], await service.summary("a")

    counts, summary = asyncio.run(use(serving()))
    assert (sorted(counts), summary["turns"]) == ([1, 2, 3, 4], 4)


def test_when_the_store_is_full_every_accepted_session_keeps_its_contacts(serving):
    async def accepted(service, number):
        lists = {"contact_name": [{"value": "曾小满", "id": number}]}
        try:
            return bool(await parse(service, ROUTE, str(number), thesauri=lists))
        except StoreFull as error:
            assert "--session-memory" in str(error)
            return False

    async def use(service):
        await parse(service, ROUTE, "plain")
        kept = [number for number in range(20) if await accepted(service, number)]
        assert 2 < len(kept) < 20
        for number in kept:
            turn, _ = await parse(service, "打电话给曾小满", str(number))
            assert turn.slots[0].ids == (str(number),)
        together = [parse(service, CANCEL, name) for name in ("new" * 80, "plain", "next" * 60)]
        *_, live, refused = answers = await asyncio.gather(*together, return_exceptions=True)
        assert live.turn.intent == "navigation.cancel_navigation"
        assert isinstance(refused, StoreFull)
        count = 20 - len(kept) + sum(isinstance(answer, StoreFull) for answer in answers)
        assert f"silstm_sessions_refused_total {count}.0".encode() in service.metrics.render()

    asyncio.run(use(serving(size=14_000)))


def test_defaults_stay_with_their_session_until_they_are_replaced(serving):
    seat, room = {"position": "副驾"}, {"area": "卧室"}

    async def use(service):
        given = [
            {"defaults": seat},
            {},
            {"defaults": room},
            {"partial": True},
            {"defaults": {}},
            {},
        ]
        kept = [(await parse(service, ROUTE, **each)).session["defaults"] for each in given]
        assert kept == [seat, seat, room, room, {}, {}]
        assert (await parse(service, ROUTE, "b")).session["defaults"] == {}

    asyncio.run(use(serving()))


def test_a_dialog_with_defaults_and_remembered_requests_parses_as_in_the_library(serving, nlu):
    defaults, start = {"destination": "公司"}, datetime(2027, 1, 1, 10)
    dialog = [
        (0, "导航", None),
        (5, "换他的稻香", {"intent": "music.play", "arguments": {"singer": "周杰伦"}}),
        (500, "换他的晴天", None),
        (505, CANCEL, {"intent": "navigation.navigation"}),
    ]

    async def use(service, session):
        await parse(service, "", defaults=defaults, partial=True)
        for seconds, text, done in dialog:
            now = start + timedelta(seconds=seconds)
            if done:
                session.remember(**done, now=now)
            turn, summary = await parse(service, text, now=now, remember=done)
            assert (turn, summary["state"]) == (session.parse(text, now=now), session.state)

    asyncio.run(use(serving(), nlu.session(defaults=defaults)))


def test_a_later_releases_record_fails_only_its_own_session_and_can_be_deleted(serving):
    async def use(service):
        await service.store.swap([Change("later", b"", b'{"version":3}')])
        together = [parse(service, ROUTE, name) for name in ("later", "other")]
        refused, answered = await asyncio.gather(*together, return_exceptions=True)
        assert isinstance(refused, UsageError) and "upgrade" in str(refused)
        assert answered.session["turns"] == 1
        await service.forget("later")
        assert (await parse(service, ROUTE, "later")).session["turns"] == 1

    asyncio.run(use(serving()))


def test_in_a_full_store_a_dialog_goes_on_as_its_state_fills(serving):
    async def use(service):
        await parse(service, SONG, defaults={"position": "副驾"})
        with pytest.raises(StoreFull):
            await parse(service, SONG, "b")
        answers = [await parse(service, SONG) for _ in range(5)]
        assert len(answers[-1].session["state"]["requests"]) == 4

    asyncio.run(use(serving(size=1400)))
