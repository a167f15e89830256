import asyncio
import random
import tracemalloc

import pytest
from redis import Redis

from silstm.serving.metrics import Metrics
from silstm.serving.sessions.memory_store import MemoryStore
from silstm.serving.sessions.records import Record, encode_lists, write_record
from silstm.serving.sessions.redis_store import RedisStore
from silstm.serving.sessions.store import UNKNOWN, Change, NotMade


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


def contacts(seed, count=500):
    rng = random.Random(seed)
    names = ["".join(chr(rng.randrange(0x4E00, 0x5E00)) for _ in range(3)) for _ in range(count)]
    return encode_lists({"contact_name": names})


def new(session, lists=None):
    return Change(str(session), b"", b"1", 1, lists)


@pytest.mark.parametrize("kind", ["memory", pytest.param("redis", marks=pytest.mark.slow)])
def test_a_change_is_made_only_from_the_record_that_was_read(request, kind):
    async def use(store):
        assert await store.swap([new("a", contacts(0))]) == [1]
        assert await store.swap([new("a"), Change("b", b"", b"3", 0)]) == [NotMade.OVERTAKEN, 0]
        assert await store.swap([Change("a", b"1", b"4", 2)]) == [3]
        assert await store.whole("a") == (b"4", 3, contacts(0))
        assert await store.swap([Change("a", b"4", b"5", 0, {})]) == [3]
        assert await store.whole("a") == (b"5", 3, {})
        await store.forget("a")
        assert await store.records(["a", "b"]) == [b"", b"3"]
        assert await store.whole("a") == UNKNOWN
        await store.check()

    if kind == "memory":
        asyncio.run(use(MemoryStore(60, 2**20, Metrics())))
    else:
        url = request.getfixturevalue("redis").url
        asyncio.run(use(RedisStore(url, 60)))
        with Redis.from_url(url) as client:
            assert [0 < client.ttl(key) <= 60 for key in client.scan_iter()] == [True]


def test_a_full_store_refuses_what_is_new_and_keeps_what_it_has():
    async def use(store):
        made = await store.swap([new(number, contacts(number)) for number in range(100)])
        kept = made.count(1)
        assert 10 < kept < 100 and made[kept:] == [NotMade.NO_ROOM] * (100 - kept)
        assert NotMade.NO_ROOM in await store.swap([new(f"plain {n}") for n in range(100)])
        used = store.used
        longer = Change("0", b"1", b"2", 1, contacts(0, 1000))
        assert (await store.swap([longer]), store.used) == ([NotMade.NO_ROOM], used)
        for number in range(kept):
            assert await store.swap([Change(str(number), b"1", b"2")]) == [2]
            assert (await store.whole(str(number))).lists == contacts(number)
        assert await store.swap([Change("0", b"2", b"3", 1, contacts(0, 400))]) == [3]
        await store.forget("1")
        assert await store.swap([new("late", contacts(99, 400))]) == [1]

    asyncio.run(use(MemoryStore(60, 100_000, Metrics())))


def test_a_list_that_many_sessions_send_is_stored_once():
    songs = {"song": contacts(0, 5000)["contact_name"]}

    async def use(store):
        changes = [new(number, songs | contacts(number, 3)) for number in range(40)]
        assert await store.swap(changes) == [1] * 40
        for number in range(39):
            await store.forget(str(number))
        assert (await store.whole("39")).lists == changes[39].lists
        await store.forget("39")
        assert store.used == 0

    asyncio.run(use(MemoryStore(60, 140_000, Metrics())))


def test_a_record_is_counted_as_it_grows_and_shrinks():
    large = b"1" * 5000

    async def use(store):
        await store.swap([new("a"), new("b")])
        used = store.used
        grown = await store.swap([Change("a", b"1", large), Change("b", b"1", large)])
        assert (grown, await store.records(["b"])) == ([2, NotMade.NO_ROOM], [b"1"])
        assert (await store.swap([Change("a", large, b"1")]), store.used) == ([3], used)
        await store.swap([Change("b", b"1", large)])
        await store.forget("a")
        await store.forget("b")
        assert store.used == 0

    asyncio.run(use(MemoryStore(60, 8000, Metrics())))


@pytest.mark.parametrize(("entries", "length"), [(0, 900), (2, 900), (0, 4000)])
def test_the_stores_count_of_its_bytes_is_no_less_than_the_truth(entries, length):
    async def fill(store):
        for number in range(1000):
            record = write_record(Record(digest=f"{number:{length}}"))
            await store.swap([Change(f"车-{number}", b"", record, 1, contacts(number, entries))])

    store = MemoryStore(60, 2**30, Metrics())
    tracemalloc.start()
    asyncio.run(fill(store))
    taken, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert taken <= store.used < 2 * taken


def test_a_session_expires_only_when_it_is_idle_and_not_held():
    clock, metrics = Clock(), Metrics()

    async def use(store):
        await store.hold("held")
        await store.swap([new("idle", contacts(0)), new("busy"), new("held")])
        clock.now = 59
        await store.swap([Change("busy", b"1", b"1")])
        clock.now = 61
        assert await store.records(["idle", "busy", "held"]) == [b"", b"1", b"1"]
        clock.now = 500
        await store.release(["held"])
        clock.now = 559
        assert await store.records(["busy", "held"]) == [b"", b"1"]
        clock.now = 561
        assert (await store.records(["held"]), store.used) == ([b""], 0)

    asyncio.run(use(MemoryStore(60, 100_000, metrics, clock)))
    assert b"silstm_sessions_expired_total 3.0" in metrics.render()
