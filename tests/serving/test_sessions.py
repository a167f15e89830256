import asyncio

import pytest
from redis import Redis

from silstm.serving.metrics import Metrics
from silstm.serving.reload import Models
from silstm.serving.schemas import ParseRequest
from silstm.serving.sessions.service import SessionService
from silstm.serving.sessions.store import Change, MemoryStore, RedisStore
from silstm.serving.settings import Settings


@pytest.fixture(scope="module")
def models(private_cache):
    return Models(Settings())


@pytest.mark.parametrize("kind", ["memory", "redis"])
def test_a_change_is_made_only_from_the_record_that_was_read(request, kind):
    async def use(store):
        assert await store.swap([Change("a", b"", b"1", b"lists")]) == [True]
        assert await store.swap([Change("a", b"", b"2"), Change("b", b"", b"3")]) == [False, True]
        assert await store.swap([Change("a", b"1", b"4")]) == [True]
        assert await store.whole("a") == (b"4", b"lists")
        await store.forget("a")
        assert await store.records(["a", "b"]) == [b"", b"3"]
        assert await store.whole("a") == (b"", b"")
        await store.close()

    if kind == "memory":
        asyncio.run(use(MemoryStore(60, 2**20)))
    else:
        url = request.getfixturevalue("redis").url
        asyncio.run(use(RedisStore(url, 60)))
        with Redis.from_url(url) as client:
            assert [0 < client.ttl(key) <= 60 for key in client.scan_iter()] == [True]


def test_the_longest_idle_sessions_make_room_for_new_ones():
    async def use(store):
        await store.swap([Change("busy", b"", b"1")])
        for number in range(5000):
            await store.swap([Change(str(number), b"", b"1"), Change("busy", b"1", b"1")])
        assert await store.records(["busy", "0", "4999"]) == [b"1", b"", b"1"]
        await store.swap([Change("large", b"", b"1", b" " * 99_000)])
        assert await store.records(["4999"]) == [b""]

    asyncio.run(use(MemoryStore(60, 100_000)))


def test_an_idle_session_expires(wait):
    store = MemoryStore(0.01, 100_000)
    assert asyncio.run(store.swap([Change("a", b"", b"1")])) == [True]
    assert wait(lambda: asyncio.run(store.records(["a"])) == [b""], 10)


@pytest.mark.parametrize("options", [{}, {"thesauri": {"song": ["晚风"]}}], ids=["wave", "alone"])
def test_a_turn_that_another_worker_overtakes_is_parsed_after_it(models, options):
    class Overtaken(MemoryStore):
        rival = None

        async def swap(self, changes):
            rival, self.rival = self.rival, None
            if rival:
                await rival.parse(ParseRequest(text="打电话给10086", session_id="a"))
            return await super().swap(changes)

    async def use(store):
        ours, theirs = (SessionService(models, store, Metrics(), 60) for _ in range(2))
        await ours.parse(ParseRequest(text="导航去机场", session_id="a"))
        store.rival = theirs
        return await ours.parse(ParseRequest(text="取消", session_id="a", **options))

    assert asyncio.run(use(Overtaken(60, 2**20))).intent == "phone_call.cancel"


@pytest.mark.parametrize("slow", [False, True])
def test_turns_that_arrive_together_keep_their_own_memories(models, nlu, monkeypatch, slow):
    monkeypatch.setattr(models.current, "is_slow", slow)
    firsts = list(zip("abc", ["导航去机场", "我想听周杰伦的青花瓷", "打电话给10086"], strict=True))
    seconds = [(session, "取消") for session in ("c", None, "a", "b")]

    async def use(service):
        turns = []
        for pairs in (firsts, seconds):
            requests = [ParseRequest(text=text, session_id=session) for session, text in pairs]
            turns += await asyncio.gather(*map(service.parse, requests))
        return turns

    turns = asyncio.run(use(SessionService(models, MemoryStore(60, 2**20), Metrics(), 60)))
    assert [t.intent for t in turns] == [t.intent for t in nlu.parse_stream(firsts + seconds)]
