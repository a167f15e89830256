"""Record what a release writes: small models, their parses, session states and Redis records.

Run it with that release's checkout as the working folder and first on the path:

    PYTHONPATH=. python /path/to/tests/release/write_fixtures.py OUT [PART...]

OUT is tests/release/COMMIT, and a part is a model's name or `redis`. The networks are narrow and
barely trained, so that the archives are small. Their answers need only be repeatable.
"""

import json
import re
import shutil
import socket
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import httpx
from redis import Redis

import silstm

BRIEF = [
    "training.warm_start=0",
    "training.learning_rate=0.01",
    "training.small_data=600",
    "training.epochs=5",
    "training.r_drop=0",
    "training.held_out=0",
    "classifier.filters=16",
    "classifier.hidden=16",
]
NARROW = [*BRIEF, "network.embedding=8", "network.width=32", "network.head=16"]
FROZEN = [*BRIEF, "training.pretrained_learning_rate=0"]  # so that the encoder stays pruned
DATA = ["examples/smart_home.yml", "examples/labelled.txt"]
TRAINING = {
    "default": {"data": DATA, "overrides": FROZEN},
    "tiny": {"data": DATA, "config": "tiny", "overrides": NARROW},
    "dgm": {"data": DATA, "config": "dgm", "overrides": [*NARROW, "training.epochs=10"]},
    "templates": {
        "data": ["examples/cabin.yaml", "examples/cabin_examples.csv"],
        "config": "tiny",
        "overrides": NARROW,
    },
    "extended": {
        "data": "examples/timers.txt",
        "base": "tiny",
        "overrides": ["training.small_data=300", "training.learning_rate=0.005"],
    },
}
NOW = "2027-01-01T10:00:00"
HOME_DIALOG = [
    "我想听周杰伦的青花词",  # memorised, with a corrected value
    "取消",
    "打开客厅的灯",
    "把卧室的空调关掉",
    "空调调到二十六度",
    "帮我开一下书房的风扇",
    "关掉電視",
    "温度设为 24 度。",
    "打开厨房的灯然后关掉客厅的电视",
    "打开阳台的灯",
]
DIALOGS = {
    "templates": ["打开司机位的车窗", "副驾那边开条缝", "把后排的温度调到二十六度", "椅子好凉啊"],
    "extended": [*HOME_DIALOG, "倒计时十分钟"],
}
AFTER_RESUMING = {"templates": ["把车窗关上"]}
SLOT_FIELDS = ("name", "text", "value", "start", "end", "intent", "listed", "ids", "resolved")
SESSIONS = {
    "plain": {"text": "导航去机场"},
    "lists": {
        "text": "导航去机场",
        "thesauri": {"contact_name": [{"value": "曾小满", "id": "7"}], "song": []},
    },
}


def recorded(session, texts):
    turns = [session.parse(text, now=datetime.fromisoformat(NOW)).to_dict() for text in texts]
    return [
        {
            "text": turn["text"],
            "intents": [intent["name"] for intent in turn["intents"]],
            "confidences": [round(intent["confidence"], 5) for intent in turn["intents"]],
            "slots": [{field: slot[field] for field in SLOT_FIELDS} for slot in turn["slots"]],
        }
        for turn in turns
    ]


def load_pruned(encoder):
    """The pretrained encoder with few weights, each of two values: it packs to a twentieth."""
    from silstm.networks.small_encoder import PRETRAINED, read_weights

    weights = read_weights(PRETRAINED)
    for name, tensor in weights.items():
        if name.endswith(".rows"):
            tensor.zero_()
        elif tensor.dim() > 1:
            sizes = tensor.float().abs()
            kept = sizes > sizes.quantile(0.9 if name.startswith("mix") else 0.97)
            weights[name] = tensor.sign() * kept * sizes[kept].mean()
    encoder.load_state_dict(weights)


def write_model(name, out, scratch):
    options = TRAINING[name]
    base = {"base": scratch / options["base"]} if "base" in options else {}
    with (
        patch("silstm.networks.small_encoder.SmallEncoder.load_pretrained", load_pruned),
        patch("silstm.training.transfer.replay._REPLAYED", 1000),
        patch("silstm.training.transfer.replay._SEARCH_ROUNDS", 1),
    ):
        nlu = silstm.train(out=scratch / name, device="cpu", **options | base)
    shutil.make_archive(str(out / name), "xztar", scratch / name, owner="root")
    session = nlu.session()
    dialog = recorded(session, DIALOGS.get(name, HOME_DIALOG))
    resumed = recorded(nlu.session(state=session.state), AFTER_RESUMING.get(name, ["把窗帘拉开"]))
    return {"now": NOW, "dialog": dialog, "state": session.state, "resumed": resumed}


def redis_hashes(scratch):
    """What a server with the built-in model leaves in Redis."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"redis://127.0.0.1:{port}"
    store = ["redis-server", "--bind", "127.0.0.1", "--port", str(port)]
    serve = [sys.executable, "-m", "silstm", "serve", "--port", "0", "--redis", url]
    with (
        subprocess.Popen(store, cwd=scratch, stdout=subprocess.DEVNULL) as redis,
        subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server,
    ):
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            for name, turn in SESSIONS.items():
                body = turn | {"session_id": name}
                httpx.post(f"{address}/v1/parse", json=body, timeout=60).raise_for_status()
            client = Redis.from_url(url, decode_responses=True)
            return {key: client.hgetall(key) for key in sorted(client.keys())}
        finally:
            server.terminate()
            redis.terminate()


def main(out, parts):
    out.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        for part in parts or [*TRAINING, "redis"]:
            scratch = Path(folder)
            record = redis_hashes(scratch) if part == "redis" else write_model(part, out, scratch)
            text = json.dumps(record, ensure_ascii=False, indent=1)
            (out / f"{part}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
