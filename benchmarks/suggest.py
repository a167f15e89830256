"""What labelling the turns that `suggest` picks gains, beside labelling as many random ones.

python -m benchmarks.suggest
"""

import random
from statistics import mean

import silstm
from benchmarks.common import DATA, run_parts, show, trained
from silstm.evaluation.suggest import suggest
from silstm.formats import read_corpus
from silstm.types import Corpus, Example

TASK = DATA / "domains" / "smp2020"
LABELLED = 100
SEEDS = range(3)


def gains() -> None:
    """From five examples an intent. The dev turns are the log, and their gold labels are added."""
    start, dev, test = (read_corpus(TASK / f"{name}.jsonl") for name in ("train5", "dev", "test"))
    log = [Example(example.text, line=place) for place, example in enumerate(dev.examples)]
    runs = {"before": [], "suggested": [], "random": []}
    for seed in SEEDS:
        models = {"before": trained(f"smp2020-5-default-{seed}", start, seed=seed)}
        picks = suggest(models["before"], log, LABELLED)
        added = {
            "suggested": [dev.examples[pick.example.line] for pick in picks],
            "random": random.Random(seed).sample(dev.examples, LABELLED),
        }
        for name, examples in added.items():
            data = Corpus(start.examples + examples)
            models[name] = trained(f"suggest-{name}-{seed}", data, seed=seed)
        for name, nlu in models.items():
            runs[name].append(silstm.evaluate(nlu, test).metrics)
    for name, scores in runs.items():
        show(name, scores, ("joint_accuracy", "intent_accuracy", "slot_f1"))
    before, suggested, drawn = (mean(s["joint_accuracy"] for s in run) for run in runs.values())
    ours, theirs = 100 * (suggested - before), 100 * (drawn - before)
    ratio = f"{ours / theirs:.2f}" if theirs > 0 else "none, as the random turns gained nothing"
    print(f"joint accuracy gained: suggested {ours:.2f} points, random {theirs:.2f}; ratio {ratio}")


if __name__ == "__main__":
    run_parts({"gains": gains})
