"""A user's own domain: few examples, no out-of-scope examples, typed slots, an extended model.

python -m benchmarks.domains [PART...]
"""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import silstm
from benchmarks.baseline import Baseline
from benchmarks.common import (
    DATA,
    EXAMPLES,
    MODELS,
    OFFICIAL,
    ON_DEV,
    run_parts,
    show,
    split,
    trained,
)
from silstm.formats import read_corpus
from silstm.types import Corpus

DOMAINS = DATA / "domains"
SPLIT = "dev" if ON_DEV else "test"
# Each task's training and scoring files. The car domain has no test set.
TASKS = {
    "smp2020-10": ("smp2020/train10", f"smp2020/{SPLIT}"),
    "smp2020-5": ("smp2020/train5", f"smp2020/{SPLIT}"),
    "xsid": ("xsid/train", f"xsid/{SPLIT}"),
    "car": ("car/train", "car/dev"),
}
OPPOSITES = [{"open", "close"}, {"on", "off"}, {"up", "down"}]
ACCURACY = ("joint_accuracy", "intent_accuracy", "slot_f1")
CONFIDENCE = ("answered_at_90", "accuracy_when_sure", "parse_calibration_error")


def files(task: str) -> tuple[Corpus, Corpus]:
    train, test = (read_corpus([DOMAINS / f"{name}.jsonl"]) for name in TASKS[task])
    return train, test


def model(task: str, config: str = "default", seed: int = 0) -> silstm.Pipeline:
    return trained(f"{task}-{config}-{seed}", files(task)[0], config=config, seed=seed)


def is_opposite(intent: str | None, gold: str) -> bool:
    """Whether the two are one thing's opposite actions, as ac_on and ac_off are."""
    (thing, _, action), (meant, _, wanted) = (intent or "").rpartition("_"), gold.rpartition("_")
    return thing == meant and {action, wanted} in OPPOSITES


def scores(nlu: silstm.Pipeline, test: Corpus) -> dict[str, Any]:
    pairs = [(nlu.parse(example.text).intent, example.intents[0]) for example in test.examples]
    unrelated = (DOMAINS / f"unrelated_{SPLIT}.txt").read_text("utf-8").splitlines()
    return silstm.evaluate(nlu, test).metrics | {
        "valid_refused": sum(intent is None for intent, _ in pairs) / len(pairs),
        "unrelated_refused": sum(nlu.parse(t).intent is None for t in unrelated) / len(unrelated),
        "opposite": sum(is_opposite(*pair) for pair in pairs) / len(pairs),
    }


def report(task: str, config: str = "default", seeds: int = 3) -> None:
    """A refusal counts as an error. The unrelated turns are mostly in-car, so not for that task."""
    train, test = files(task)
    runs = [scores(model(task, config, seed), test) for seed in range(seeds)]
    refusing = ("valid_refused", "opposite" if task == "car" else "unrelated_refused")
    show(f"{task}, {config}", runs, (*ACCURACY, *refusing, *CONFIDENCE))
    show(f"{task}, baseline", [silstm.evaluate(Baseline.train(train), test).metrics], ACCURACY)


def distillation() -> None:
    """Ten examples an intent, with the dev texts as unlabelled logs and `accurate` as teacher."""
    train, test = files("smp2020-10")
    model("smp2020-10", "accurate")
    logs = MODELS / "smp2020-logs.txt"
    texts = (example.text for example in read_corpus([DOMAINS / "smp2020/dev.jsonl"]).examples)
    logs.write_text("".join(f"{n}\t{text}\n" for n, text in enumerate(texts)), "utf-8")
    options = {"teacher": MODELS / "smp2020-10-accurate-0", "unlabelled": logs}
    students = [trained(f"smp2020-10-distilled-{n}", train, seed=n, **options) for n in range(3)]
    keys = (*ACCURACY, "valid_refused", "unrelated_refused")
    show("smp2020-10, distilled", [scores(nlu, test) for nlu in students], keys)


def out_of_scope() -> None:
    """NLPCC without its OTHERS turns."""
    kept = [e for e in split("nlpcc2018", "train").examples if e.intents != ("OTHERS",)]
    nlu = trained("no-others", Corpus(kept), thesauri=OFFICIAL)
    test = split("nlpcc2018", "test").examples
    rejected = defaultdict(list)
    for example, turn in zip(
        test, nlu.parse_stream((e.session, e.text) for e in test), strict=True
    ):
        rejected[example.intents == ("OTHERS",)].append(turn.intent is None)
    others, rest = (sum(rejected[key]) / len(rejected[key]) for key in (True, False))
    print(f"OTHERS turns rejected {others:.2%}; other turns kept {1 - rest:.2%}")


def extension() -> None:
    """The built-in model with 30 air-conditioning examples."""
    base = MODELS / "default-0" if ON_DEV else "builtin"  # the built-in model has seen the dev set
    trained("extended", EXAMPLES / "air_conditioning.txt", base=base)
    before, after = (silstm.load(model, thesauri=OFFICIAL) for model in (base, MODELS / "extended"))
    test = split("nlpcc2018", "test").examples
    unrelated = Corpus([example for example in test if "空调" not in example.text])
    for name, nlu in (("NLPCC before", before), ("NLPCC after", after)):
        show(name, [silstm.evaluate(nlu, unrelated).metrics])
    fresh = read_corpus([EXAMPLES / "air_conditioning_test.txt"]).examples
    for history in ("", "放一首青花瓷", "导航去机场", "打电话"):
        right = 0
        for example in fresh:
            session = after.session()
            session.parse(history)
            turn = session.parse(example.text)
            spans = [(slot.name, slot.start, slot.end) for slot in turn.slots]
            right += ((turn.intent,), spans) == (example.intents, [s[:3] for s in example.spans])
        print(f"air conditioning after {history or 'nothing'}: {right} of {len(fresh)} right")


def keeping(base: str | Path = "builtin") -> None:
    """The base's own commands, before and after it is extended with a cabin's templates."""
    trained("with-cabin", [EXAMPLES / "cabin.yaml", EXAMPLES / "cabin_examples.csv"], base=base)
    path = Path(__file__).parent / "data" / "driver_turns_dev.jsonl"
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    commands = [row for row in rows if row["requests"] and not row["expect"]]
    for name, nlu in (
        ("base", silstm.load(base)),
        ("extended", silstm.load(MODELS / "with-cabin")),
    ):
        sure = Counter()
        for row in commands:
            session = nlu.session()
            turn = [session.parse(text) for text in (*row["history"], row["text"])][-1]
            found = [(i.name, sorted([s.name, s.text] for s in i.slots)) for i in turn.intents]
            is_right = found == [(r["intent"], sorted(r["slots"])) for r in row["requests"]]
            sure[len(found) > 1] += is_right and turn.parse_confidence >= 0.9
        print(
            f"{name}: {sure.total()} of {len(commands)} right and sure, {sure[True]} with several"
        )
    show(
        "the cabin's own turns",
        [silstm.evaluate(nlu, EXAMPLES / "cabin_test.csv").metrics],
        ACCURACY,
    )


def typed_slots() -> None:
    """The smart-home example, on turns whose numbers and times its training file lacks."""
    nlu, now = trained("smart-home", EXAMPLES / "smart_home.yml"), datetime(2027, 1, 1, 10)
    types = nlu.spec.slot_types
    test = read_corpus([EXAMPLES / "smart_home_test.txt"]).examples
    right = []
    for example in test:
        gold = [
            (s.name, silstm.resolve(example.text[s.start : s.end], types[s.name], now=now))
            for s in example.spans
            if s.name in types
        ]
        if gold:
            slots = nlu.parse(example.text, now=now).slots
            found = [(slot.name, slot.resolved) for slot in slots if slot.name in types]
            right.append(found == gold and all(value for _, value in gold))
    print(f"turns whose typed slots all resolve right: {sum(right)} of {len(right)}")
    show(
        "smart home",
        [silstm.evaluate(nlu, Corpus([replace(e, session=None) for e in test])).metrics],
    )


if __name__ == "__main__":
    run_parts(
        {
            **{task: partial(report, task) for task in TASKS},
            "accurate": partial(report, "smp2020-10", "accurate", 1),
            "tiny": partial(report, "smp2020-10", "tiny", 1),
            "distillation": distillation,
            "out-of-scope": out_of_scope,
            "extension": extension,
            "keeping": keeping,
            "typed-slots": typed_slots,
        }
    )
