import json
import shutil
import signal

import pytest
from websockets.sync.client import connect

from silstm.serving.schemas import Explanation

pytestmark = pytest.mark.slow


def test_rules_answer_on_every_route_and_are_reloaded(start, car_rules, tmp_path, wait):
    rules = tmp_path / "rules.yaml"
    shutil.copy(car_rules, rules)
    server = start("--rules", rules, "--wake-word", "小迪小迪")
    assert (
        server.parse("小迪小迪老规矩", "a")["session"]["state"]["intent"] == "navigation.navigation"
    )
    server.parse("打开车窗", "a", thesauri={"zone": [{"value": "前排", "id": "z1"}]})
    zone, degrees = server.parse("前排温度调到二十六度", "a")["slots"]
    assert (zone["ids"], degrees["resolved"]["value"]) == (["z1"], 26)
    assert server.parse("前排温度调到二十六度", "b")["source"] == "model"
    assert server.parse("透透气", intents=["sunroof.open"])["intent"] == "sunroof.open"
    assert "zone" in server.http.get("/v1/model").json()["lists"]
    batch = server.http.post("/v1/batch", json={"sessions": [["老规矩"]]}).json()
    assert batch[0][0]["source"] == "rule"
    rasa = server.http.post("/model/parse", json={"text": "打开车窗"}).json()
    assert (rasa["intent"]["name"], rasa["entities"][0]["value"]) == ("window.open", "open")
    with connect(server.stream_url, proxy=None) as socket:
        socket.send(json.dumps({"text": "老规矩"}))
        assert json.loads(socket.recv())["source"] == "rule"

    for count, broken in enumerate(["intents: [", ""], 1):
        rules.write_text(broken)
        wait(lambda count=count: server.log.count("Not reloaded") == count)
        assert "rules.yaml" in server.log.splitlines()[-1]
        assert server.parse("老规矩")["source"] == "rule"
    rules.write_text(car_rules.read_text("utf-8").replace("老规矩", "照旧"), "utf-8")
    wait(lambda: server.parse("照旧")["source"] == "rule")
    assert server.parse("老规矩")["source"] == "model"
    rules.write_text("intents: {}")
    wait(lambda: server.parse("照旧")["source"] == "model")


def test_arguments_are_carried_for_a_while_and_defaults_fill_the_rest(start, car_rules, wait):
    server = start("--model", "builtin", "--rules", car_rules, "--context-seconds", 30)

    def first(text, **options):
        return server.parse(text, "a", **options)["intents"][0]

    assert first("打开副驾车窗", defaults={"position": "后排"})["arguments"]["position"] == "副驾"
    assert first("打开车窗")["arguments"]["position"] == "后排"
    done = {"intent": "phone_call.make_a_phone_call", "arguments": {"contact_name": "王姐"}}
    first("", remember=done, now="2027-01-01T10:00:00")
    server.process.send_signal(signal.SIGHUP)
    wait(lambda: "Reloaded" in server.log)
    for now, carried in [("2027-01-01T10:00:20", ["contact_name"]), ("2027-01-01T10:00:40", [])]:
        assert first("10086", expect="phone_num", partial=True, now=now)["carried"] == carried


def test_an_explanation_reads_the_session_and_leaves_it(server):
    before = server.parse("导航去机场", "why", thesauri={"contact_name": ["曾小满"]})["session"]

    def explain(text, **options):
        body = {"text": text, "session_id": "why", **options}
        return server.http.post("/v1/explain", json=body)

    why = explain("取消").json()
    assert Explanation.model_validate(why).turn.intent == "navigation.cancel_navigation"
    assert why.keys() == Explanation.model_fields.keys()
    assert "曾小满" in [match["value"] for match in explain("打给增小满").json()["matches"]]
    assert explain("取消", thesauri={"contact_name": []}, defaults={"a": 1}).status_code == 200
    assert explain("取消", remember="music.play").json()["turn"]["intent"] == "music.pause"
    assert explain("嗯对", confirm=True).json()["turn"]["confirmed"] is True
    assert explain("西湖", expect="destination").json()["turn"]["slots"][0]["value"] == "西湖"
    assert server.http.get("/v1/sessions/why").json() == before
    assert explain("放" * 513).status_code == explain("取消", data="x.txt").status_code == 422
