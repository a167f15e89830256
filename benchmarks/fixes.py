"""Twenty model-written corrections to the built-in model, by `--base` and again by `--rules`.

python -m benchmarks.fixes
"""

import json
from pathlib import Path

import silstm
from benchmarks.common import MODELS, run_parts, trained
from silstm.formats import read_corpus
from silstm.types import Example

FIXES = Path(__file__).parent / "data" / "fixes.txt"
HISTORIES = ([], ["放一首青花瓷"], ["导航去机场"], ["打电话"], ["放首歌", "今天真热啊"])


def holds(nlu: silstm.Pipeline, example: Example, history: list[str]) -> bool:
    session = nlu.session()
    for text in history:
        session.parse(text)
    turn = session.parse(example.text)
    intents = tuple(intent.name for intent in turn.intents)
    slots = [(slot.name, slot.start, slot.end) for slot in turn.slots]
    return intents == example.intents and slots == [span[:3] for span in example.spans]


def as_rules(examples: list[Example]) -> Path:
    intents: dict[str, dict] = {}
    for example in examples:
        sentence, lists = example.text, {}
        for span in example.spans:
            sentence = sentence.replace(span.value, f"{{{span.name}}}")
            lists[span.name] = {"values": [span.value]}
        block = {"sentences": [sentence], "lists": lists}
        intents.setdefault(example.intents[0], {"data": []})["data"].append(block)
    path = MODELS / "fixes.json"
    path.write_text(json.dumps({"language": "zh-CN", "intents": intents}), "utf-8")
    return path


def fixes() -> None:
    examples = read_corpus([FIXES]).examples
    models = {
        "the built-in model": silstm.load(),
        "with --base": trained("fixed", FIXES, base="builtin"),
        "with --rules": silstm.load(rules=as_rules(examples)),
    }
    for name, nlu in models.items():
        held = sum(all(holds(nlu, e, history) for history in HISTORIES) for e in examples)
        print(f"{name}: {held} of {len(examples)} hold, alone and after each history")


if __name__ == "__main__":
    run_parts({"fixes": fixes})
