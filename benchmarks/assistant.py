"""The assistant model.

calls      MAC-SLU's real turns, and model-written conversations; both served for tuning
overheard  how often it acts on speech that was not meant for it
names      300 device names that it never saw, as a session's thesaurus
"""

import random
from datetime import datetime
from itertools import product

import silstm
from benchmarks.common import DATA, run_parts, show
from benchmarks.correction_data import mishear
from benchmarks.speech import acted, overheard_lines

NOW = datetime(2027, 3, 1, 10)
HISTORIES = (None, "打开车窗", "放首歌", "导航去机场", "给妈妈打电话")
# Model-written. A name is an owner or a look, and a kind of device.
OWNERS = """
    小熊 蘑菇 云朵 奶奶的 团团 北欧 橘子 竹影 海螺 星球 胖虎 樱桃 木纹 一号 麦穗 月牙 青瓷 企鹅
    藤编 彩虹 松果 灯塔 棉花糖 琥珀 大白
"""
DEVICES = "夜灯 插排 壁炉 暖脚器 香薰机 喂食器 烘鞋器 投影 水泵 卷帘 补光灯 驱蚊器"
COMMANDS = {
    "打开{}": "turn_on",
    "把{}开一下": "turn_on",
    "帮我关掉{}": "turn_off",
    "{}关了吧": "turn_off",
    "{}调到三档": "set_value",
    "{}开着吗": "get_state",
}


def calls() -> None:
    nlu = silstm.load("assistant")
    real, talks = (
        silstm.evaluate(nlu, DATA / f"assistant/{name}_dev.jsonl", now=NOW).metrics
        for name in ("turns", "conversations")
    )
    real["sure"] = real["sure_turns"] / real["turns"]
    show("real turns", [real], ["call_accuracy", "sure", "accuracy_when_sure"])
    show("conversations", [talks], ["call_accuracy", "follow_up_accuracy", "accuracy_when_sure"])


def overheard() -> None:
    nlu = silstm.load("assistant")
    runs = [{"acted": acted(nlu, overheard_lines(), history)} for history in HISTORIES]
    show("alone, and after a window, music, a route and a call", runs, ["acted"])


def names() -> None:
    rng, own = random.Random(0), list(map("".join, product(OWNERS.split(), DEVICES.split())))
    session = silstm.load("assistant").session(thesauri={"target": own})
    for kind in ("plain", "homophone"):
        right = 0
        for name, (command, function) in product(own, COMMANDS.items()):
            session.reset()
            turn = session.parse(
                command.format(name if kind == "plain" else mishear(name, kind, rng))
            )
            found = [(request.name, request.arguments.get("target")) for request in turn.intents]
            right += found == [(function, name)]
        show(f"{len(own)} names, {kind}", [{"right": right / len(own) / len(COMMANDS)}], ["right"])


if __name__ == "__main__":
    run_parts({"calls": calls, "overheard": overheard, "names": names})
