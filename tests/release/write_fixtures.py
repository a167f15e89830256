"""Record what a release writes: small models, their parses and a session state.

Run it with that release's checkout as the working folder and first on the path:

    PYTHONPATH=. python /path/to/tests/release/write_fixtures.py /path/to/tests/release/COMMIT

The networks are narrow so that the archives are small. Their answers need only be repeatable.
"""

import json
import shutil
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import silstm

NARROW = [
    "network.embedding=8",
    "network.width=32",
    "classifier.filters=16",
    "classifier.hidden=16",
    "training.warm_start=0",
    "training.learning_rate=0.01",
    "training.small_data=1000",
]
HOME = "examples/smart_home.yml"
TRAINING = {
    "default": {"data": HOME, "overrides": [*NARROW, "training.epochs=6"]},
    "dgm": {"data": HOME, "config": "dgm", "overrides": [*NARROW, "training.epochs=20"]},
    "extended": {
        "data": "examples/timers.txt",
        "base": "default",
        "overrides": ["training.small_data=400", "training.learning_rate=0.005"],
    },
}
NOW = "2027-01-01T10:00:00"
DIALOG = [
    "打开客厅的灯",
    "把卧室的空调关掉",
    "空调调到二十六度",
    "今天天气怎么样",
    "帮我开一下书房的风扇",
    "关掉電視",
    "打开加湿气",
    "温度设为 24 度。",
    "打开厨房的灯然后关掉客厅的电视",
    "倒计时十分钟",
    "半小时后提醒我",
    "打开客厅的灯然后把空调调到二十度",
    "打开阳台的灯",
    "给我讲个笑话",
]
AFTER_RESUMING = ["关掉", "把窗帘拉开"]
SLOT_FIELDS = ("name", "text", "value", "start", "end", "intent", "listed", "ids", "resolved")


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


def main(out):
    with TemporaryDirectory() as scratch:
        for name, options in TRAINING.items():
            base = {"base": Path(scratch, options["base"])} if "base" in options else {}
            nlu = silstm.train(out=Path(scratch, name), device="cpu", **options | base)
            shutil.make_archive(str(out / name), "xztar", Path(scratch, name), owner="root")
            session = nlu.session()
            record = {"now": NOW, "dialog": recorded(session, DIALOG), "state": session.state}
            record["resumed"] = recorded(nlu.session(state=session.state), AFTER_RESUMING)
            text = json.dumps(record, ensure_ascii=False, indent=1)
            (out / f"{name}.json").write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
