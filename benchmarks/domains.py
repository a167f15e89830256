"""A user's own domain: few examples, no out-of-scope examples, typed slots, an extended model.

python -m benchmarks.domains [PART...]
"""

import random
from collections import defaultdict
from dataclasses import replace
from datetime import datetime
from functools import partial

import silstm
from benchmarks.baseline import Baseline
from benchmarks.common import EXAMPLES, MODELS, OFFICIAL, ON_DEV, run_parts, show, split, trained
from silstm.formats import read_corpus
from silstm.types import Corpus


def few_examples(count: int, seed: int) -> Corpus:
    groups = defaultdict(list)
    for example in split("cais", "train").examples:
        groups[example.intents].append(example)
    rng = random.Random(seed)
    chosen = [e for group in groups.values() for e in rng.sample(group, min(count, len(group)))]
    return Corpus(chosen, tagged=True)


def few_shot(config: str, seeds: range) -> None:
    """CAIS from 10 and from 50 examples an intent, beside the baseline on the same examples."""
    test = split("cais", "test")
    for count in (10, 50):
        samples = [few_examples(count, seed) for seed in seeds]
        ours = [
            trained(f"cais-{config}-{count}-{n}", s, config=config) for n, s in enumerate(samples)
        ]
        for name, models in ((config, ours), ("baseline", map(Baseline.train, samples))):
            runs = [silstm.evaluate(model, test).metrics for model in models]
            show(
                f"{name}, {count} an intent", runs, ("joint_accuracy", "intent_accuracy", "slot_f1")
            )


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
            "few-shot": partial(few_shot, "default", range(3)),
            "few-shot-accurate": partial(few_shot, "accurate", range(1)),
            "out-of-scope": out_of_scope,
            "extension": extension,
            "typed-slots": typed_slots,
        }
    )
