"""Follow-ups, by models that were trained on single turns alone.

car     16 car controls, 8 examples each; only `pos` and `temp` are scored
travel  weather, tickets, hotels, routes, reminders and calls, 14 examples each
"""

from datetime import datetime
from functools import partial
from pathlib import Path

import silstm
from benchmarks.common import DATA, ON_DEV, run_parts, show, trained

OWN = Path(__file__).parent / "data"
CAR = DATA / "domains" / "car"
NOW = datetime(2027, 3, 1, 10)
SEEDS = (0,) if ON_DEV else (0, 1, 2)
TASKS = {
    "car": (
        CAR / "train.jsonl",
        [CAR / "conversations_dev.jsonl", OWN / "conversations_car_dev.jsonl"],
    ),
    "travel": (OWN / "travel_train.jsonl", OWN / "conversations_travel_dev.jsonl"),
}
SCORED = {"car": ["pos", "temp"]}
KEYS = ("follow_up_accuracy", "fresh", "call_accuracy", "follow_up_accuracy_when_sure")


def conversations(task: str) -> None:
    data, dev = TASKS[task]
    test = dev if ON_DEV else OWN / f"conversations_{task}.jsonl"
    runs = []
    for seed in SEEDS:
        nlu = trained(f"{task}-{seed}", data, seed=seed)
        metrics = silstm.evaluate(nlu, test, now=NOW, arguments=SCORED.get(task)).metrics
        runs.append(metrics | {"fresh": metrics["kinds"]["fresh"]["accuracy"]})
        runs[-1]["sure"] = metrics["sure_follow_ups"] / metrics["follow_ups"]
    show(task, runs, (*KEYS, "sure", "conversation_accuracy"))


if __name__ == "__main__":
    run_parts({task: partial(conversations, task) for task in TASKS})
