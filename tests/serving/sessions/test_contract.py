"""What a client sees of its session, in the process and in Redis."""

import json
import random
from datetime import datetime
from pathlib import Path

import pytest
from redis import Redis
from websockets.sync.client import connect

pytestmark = pytest.mark.slow

ROUTE, CANCEL, CANCELLED = "导航去机场", "取消", "navigation.cancel_navigation"
NOW, SEAT = "2027-01-01T10:00:00", {"position": "副驾"}
LISTS = {"contact_name": ["曾小满", "林小舟"]}


@pytest.fixture(params=["process", "redis"])
def store(request):
    return ["--redis", request.getfixturevalue("redis").url] if request.param == "redis" else []


def summary(server, session):
    return server.http.get(f"/v1/sessions/{session}").json()


def test_each_answer_shows_the_session_and_a_turn_can_restore_it(start, store, nlu):
    server, session = start(*store), nlu.session()
    empty = {"turns": 0, "state": session.state, "thesauri": {}, "defaults": {}}
    assert summary(server, "a") == empty
    session.parse(ROUTE, now=datetime.fromisoformat(NOW))
    first = empty | {"turns": 1, "state": session.state}
    assert server.parse(ROUTE, "a", now=NOW)["session"] == summary(server, "a") == first
    shown = server.parse("播放", "a", partial=True, thesauri=LISTS, defaults=SEAT)["session"]
    assert shown == first | {"thesauri": {"contact_name": 2}, "defaults": SEAT}
    shown = server.parse(ROUTE, "a", thesauri={"song": ["晚风"], "contact_name": []})["session"]
    assert shown == summary(server, "a")
    assert (shown["turns"], shown["thesauri"], shown["defaults"]) == (2, {"song": 1}, SEAT)

    restored = server.parse(CANCEL, "b", state=shown["state"], now=NOW)
    assert (restored["intent"], restored["session"]["turns"]) == (CANCELLED, 1)
    assert server.parse(CANCEL, state=shown["state"], now=NOW)["session"] == restored["session"]
    assert "session" not in server.parse(CANCEL)
    assert server.post(CANCEL, "a", state=shown["state"] | {"version": 99}).status_code == 422
    assert summary(server, "a") == shown


def test_no_session_expires_while_its_websocket_is_open(start, store, wait):
    server = start("--session-ttl", 2, *store)

    def ask(socket, text, **options):
        socket.send(json.dumps({"text": text, **options}))
        return json.loads(socket.recv())

    with (
        connect(server.stream_url, proxy=None) as unnamed,
        connect(f"{server.stream_url}?session_id=named", proxy=None) as named,
    ):
        held = [(unnamed, {}), (named, {}), (unnamed, {"session_id": "in a message"})]
        for socket, options in held:
            ask(socket, ROUTE, thesauri=LISTS, **options)
        server.parse(ROUTE, "idle", thesauri=LISTS)
        wait(lambda: summary(server, "idle")["turns"] == 0)
        for socket, options in held:
            answer = ask(socket, CANCEL, **options)
            assert (answer["intent"], answer["session"]["turns"]) == (CANCELLED, 2)
            assert answer["session"]["thesauri"] == {"contact_name": 2}
    shown = server.parse(CANCEL, "idle")["session"]
    assert (shown["turns"], shown["thesauri"]) == (1, {})
    wait(lambda: summary(server, "named")["turns"] == summary(server, "in a message")["turns"] == 0)


def test_a_full_server_answers_503_and_stays_healthy(start):
    server, rng = start("--session-memory", 8), random.Random(0)

    def send_a_megabyte(session):
        entries = [{"value": "曾小满", "id": rng.randbytes(250).hex()} for _ in range(2000)]
        return server.post(ROUTE, session, thesauri={"contact_name": entries})

    responses = [send_a_megabyte(str(number)) for number in range(10)]
    assert (responses[0].status_code, responses[-1].status_code) == (200, 503)
    assert "no room" in responses[-1].json()["error"] and summary(server, "9")["turns"] == 0
    assert server.http.get("/healthz").status_code == 200
    answer = server.parse(CANCEL, "0")
    assert (answer["intent"], answer["session"]["thesauri"]) == (CANCELLED, {"contact_name": 2000})


def test_the_hashes_of_earlier_releases_resume(redis, start):
    server = start("--redis", redis.url)
    releases = sorted(Path(__file__).parents[2].glob("release/*/redis.json"))
    assert len(releases) >= 2
    for path in releases:
        with Redis.from_url(redis.url) as client:
            client.flushdb()
            for key, fields in json.loads(path.read_text("utf-8")).items():
                client.hset(key, mapping=fields)
        shown = summary(server, "lists")
        assert (shown["turns"], shown["thesauri"]) == (1, {"contact_name": 1})
        for session in ("plain", "lists"):
            answer = server.parse(CANCEL, session)
            assert (answer["intent"], answer["session"]["turns"]) == (CANCELLED, 2)
        assert server.parse("打电话给曾小满", "lists")["slots"][0]["ids"] == ["7"]


def test_a_redis_that_takes_no_writes_is_unhealthy_and_is_dialled_again(redis, start, wait):
    with Redis.from_url(redis.url, single_connection_client=True) as client:
        client.config_set("maxmemory", "1gb", "maxmemory-policy", "volatile-lru")
        server = start("--redis", redis.url)
        wait(lambda: "noeviction" in server.log)
        server.parse(ROUTE, "a")

        def statuses():
            return server.http.get("/healthz").status_code, server.post(CANCEL, "a").status_code

        def connections():
            return {other["id"] for other in client.client_list()} - {str(client.client_id())}

        client.config_set("maxmemory-policy", "noeviction", "maxmemory", 1)
        assert statuses() == (503, 503)
        assert "silstm_sessions_refused_total 1.0" in server.http.get("/metrics").text
        client.config_set("maxmemory", 0)
        before = connections()
        client.replicaof("127.0.0.1", redis.port)  # of itself: read-only, and it dials no one else
        assert statuses() == (503, 503)
        assert before and not before & connections()
        client.replicaof("NO", "ONE")
        assert server.http.get("/healthz").status_code == 200
        assert server.parse(CANCEL, "a")["intent"] == CANCELLED
    assert server.log.count("Redis fails") == server.log.count("Redis answers again") == 1
