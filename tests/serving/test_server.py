"""What happens to a running server: lost workers, a lost Redis, new files, and its shutdown."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
import pytest
from websockets.sync.client import connect

from silstm.model.folder import BUILTIN

pytestmark = pytest.mark.slow

DIALOGS = [
    ("导航去机场", "navigation.cancel_navigation"),
    ("我想听周杰伦的青花瓷", "music.pause"),
    ("打电话给10086", "phone_call.cancel"),
]


@contextmanager
def load(request, clients):
    """Have clients call `request` again and again. Yields the growing list of its results."""
    stop, results = threading.Event(), []

    def client(number):
        while not stop.wait(0.02):
            results.append(request(number))

    with ThreadPoolExecutor(clients) as pool:
        running = [pool.submit(client, number) for number in range(clients)]
        try:
            yield results
        finally:
            stop.set()
        for future in running:
            future.result()


def test_killing_one_of_two_workers_under_load_loses_no_session(redis, start, wait):
    server = start("--workers", 2, "--redis", redis.url)
    children = psutil.Process(server.process.pid).children
    port = int(server.url.rpartition(":")[2])

    def serving():
        return [
            child
            for child in children()
            if any(c.laddr.port == port and c.raddr for c in child.net_connections())
        ]

    def keep_talking(number):
        try:
            return server.post(DIALOGS[number % 3][0], f"busy-{number}").status_code
        except httpx.TransportError:  # it was in flight on the killed worker
            return None

    for number in range(30):
        lists = {"contact_name": [{"value": "曾小满", "id": str(number)}]}
        server.parse(DIALOGS[number % 3][0], f"idle-{number}", thesauri=lists)
    with load(keep_talking, 6) as statuses:
        wait(lambda: len(statuses) > 30)
        victim = serving()[0]
        victim.kill()
        count = len(statuses)
        wait(lambda: len(statuses) > count + 60)
    assert set(statuses) - {None} == {200} and statuses.count(None) <= 12
    for session in [f"idle-{n}" for n in range(30)] + [f"busy-{n}" for n in range(6)]:
        assert server.parse("取消", session)["intent"] == DIALOGS[int(session[5:]) % 3][1]
    assert server.parse("打电话给曾小满", "idle-7")["slots"][0]["ids"] == ["7"]
    wait(lambda: sum("spawn_main" in str(c.cmdline()) for c in children() if c != victim) == 2)
    lines = server.http.get("/metrics").text.splitlines()
    counted = sum(float(line.split()[1]) for line in lines if line.startswith("silstm_turns_total"))
    assert counted >= 30 + statuses.count(200) + 37


def test_workers_end_when_their_parent_is_killed(redis, start, wait):
    server = start("--workers", 2, "--redis", redis.url)
    server.parse("导航去机场", "a")
    children = psutil.Process(server.process.pid).children()
    server.process.kill()

    def has_ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(children) >= 2 and wait(lambda: all(map(has_ended, children)))


def test_without_redis_sessions_get_503_until_it_is_back(redis, start):
    server = start("--redis", redis.url)
    server.parse("导航去机场", "a")
    redis.stop()
    assert server.post("取消", "a").status_code == 503
    assert server.post("取消", "a", partial=True).status_code == 503
    assert server.http.delete("/v1/sessions/a").status_code == 503
    assert server.http.get("/healthz").status_code == 503
    with connect(server.stream_url, proxy=None) as socket:
        socket.send('{"text": "取消"}')
        assert json.loads(socket.recv())["status"] == 503
    assert server.post("导航去机场").status_code == 200
    redis.start()
    assert server.parse("取消", "a")["intent"] == "navigation.cancel_navigation"
    redis.stop()  # this time unnoticed, with connections left in the pool
    redis.start()
    assert server.post("取消", "a").status_code == 200


def test_new_files_load_under_load_and_bad_ones_do_not(start, wait, tmp_path, small_dgm):
    model, lists = tmp_path / "model", tmp_path / "lists"
    shutil.copytree(BUILTIN, model)
    lists.mkdir()
    (lists / "contact_name.txt").write_text("林小舟\n", "utf-8")
    server = start("--model", model, "--thesauri", lists)
    server.parse("导航去机场", "old", thesauri={"contact_name": ["王姐"]})

    def is_listed():
        return server.parse("打电话给曾小满")["slots"][0]["listed"]

    with load(lambda _: server.post("导航去机场", "busy").status_code, 1) as statuses:
        assert not is_listed()
        (lists / "contact_name.txt").write_text("曾小满\n", "utf-8")
        wait(is_listed)
        (model / "tags.onnx").write_bytes(b"damaged")
        wait(lambda: "Not reloaded" in server.log)
        assert is_listed() and "tags.onnx" in server.log
        shutil.rmtree(model)
        shutil.copytree(small_dgm, model)
        wait(lambda: server.http.get("/v1/model").json()["relevance"])
    assert set(statuses) == {200}
    # The new model lacks the remembered intent, and the session goes on.
    assert server.parse("取消", "old")["session"]["turns"] == 2


def test_an_emptied_thesaurus_keeps_its_entries_until_its_file_is_deleted(start, wait, tmp_path):
    contacts = tmp_path / "contact_name.txt"
    contacts.write_text("曾小满\n", "utf-8")
    (tmp_path / "song.txt").touch()
    server = start("--thesauri", tmp_path)
    assert "song is empty" in server.log

    def is_listed(text="打电话给曾小满"):
        return server.parse(text)["slots"][0]["listed"]

    for count, left in enumerate(["", "\ufeff \r\n"], 1):
        contacts.write_text(left, "utf-8")
        wait(lambda count=count: server.log.count("Not reloaded") == count)
        assert is_listed() and "contact_name" in server.log and "Reloaded" not in server.log
    (tmp_path / "destination.txt").write_text("小满农场\n", "utf-8")
    assert wait(lambda: is_listed("导航去小满农场")) and is_listed()
    contacts.unlink()
    wait(lambda: not is_listed())
    assert "contact_name is gone" in server.log


def test_shutdown_finishes_the_requests_in_flight(start):
    server = start()
    body = {"sessions": [["导航去机场", "取消"]] * 4000}
    with server.http.stream("POST", "/v1/batch", json=body) as response:
        server.process.terminate()
        assert len(json.loads(response.read())) == 4000
    assert server.process.wait(60) == 0
