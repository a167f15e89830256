"""How often a model acts unasked, or against what was asked.

    python -m benchmarks.unasked [car] [tutorial] [rules]

The turns are those of data/unasked.jsonl, which are held out. With SILSTM_SPLIT=dev they are
those of data/unasked_dev.jsonl, and each wrong one is shown.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import orjson

import silstm
from benchmarks.common import DATA, EXAMPLES, ON_DEV, run_parts, trained
from silstm.types import Turn

FOLDER = Path(__file__).parent / "data"
MODELS: dict[str, Callable[[], silstm.Pipeline]] = {
    "car": lambda: trained("car-default-0", DATA / "domains" / "car" / "train.jsonl"),
    "tutorial": lambda: trained(
        "tutorial", [EXAMPLES / "cabin.yaml", EXAMPLES / "cabin_examples.csv"]
    ),
    "rules": lambda: silstm.load(rules=FOLDER / "unasked_rules.yaml"),
}


def outcome(row: dict[str, Any], turn: Turn) -> dict[str, bool]:
    """A turn acts if it has any request in scope, at any confidence."""
    names = [intent.name for intent in turn.intents if intent.in_scope]
    slots = turn.intents[0].slots if row["kind"] == "wildcard" else turn.slots
    has_excluded = any(text in slot.value for text in row["excluded"] for slot in slots)
    return {
        "asks nothing": not row["intents"],
        "acts unasked": bool(names and not row["intents"]),
        "opposite or excluded": has_excluded or any(name in row["opposites"] for name in names),
        "right": names == row["intents"] and not has_excluded,
    }


def report(model: str) -> None:
    path, nlu = FOLDER / ("unasked_dev.jsonl" if ON_DEV else "unasked.jsonl"), MODELS[model]()
    rows = [r for r in map(orjson.loads, path.read_bytes().splitlines()) if r["model"] == model]
    totals, right = Counter[str](), Counter[str]()
    for row in rows:
        turn = nlu.parse(row["text"])
        totals.update(found := outcome(row, turn))
        right[row["kind"]] += found["right"]
        if ON_DEV and not found["right"]:
            parsed = [(each.name, [slot.value for slot in each.slots]) for each in turn.intents]
            print(f"  {row['kind']} {row['text']}: {parsed}")
    print(
        f"{model}: acts on {totals['acts unasked']:d} of {totals['asks nothing']:d} that ask "
        f"nothing; of all {len(rows)}, {totals['opposite or excluded']:d} get an opposite "
        f"action or an excluded value, and {totals['right']:d} are right"
    )
    kinds = Counter(row["kind"] for row in rows)
    print("  right:", ", ".join(f"{kind} {right[kind]}/{count}" for kind, count in kinds.items()))


if __name__ == "__main__":
    run_parts({model: partial(report, model) for model in MODELS})
