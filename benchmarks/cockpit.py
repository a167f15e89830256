"""One cockpit's 447 functions, and a model of twelve of them that has to refuse the rest.

python -m benchmarks.cockpit [PART...]
"""

import os
import random
import resource
import time
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import silstm
from benchmarks.common import DATA, MODELS, ON_DEV, run_parts, show, trained
from benchmarks.speech import acted, functions_of, overheard_lines
from silstm.formats import read_corpus
from silstm.types import Corpus, Example

COCKPIT = DATA / "cockpit"
TOOLS = COCKPIT / "tools.json"
SPLIT = "dev" if ON_DEV else "test"
OTHERS = ("OTHERS",)


@cache
def examples(name: str) -> list[Example]:
    return read_corpus([COCKPIT / f"{name}.jsonl"]).examples


def first_examples(each: int = 5, out_of_scope: int = 300) -> Corpus:
    counts, kept = Counter(), []
    for example in examples("utterances_train"):
        counts[example.intents] += 1
        if counts[example.intents] <= (out_of_scope if example.intents == OTHERS else each):
            kept.append(example)
    return Corpus(kept)


def scores(nlu: silstm.Pipeline, test: list[Example]) -> dict[str, float]:
    found = functions_of(nlu, [example.text for example in test])
    wanted = [() if example.intents == OTHERS else example.intents for example in test]
    pairs = list(zip(found, wanted, strict=True))
    own, others = ([pair for pair in pairs if bool(pair[1]) == kind] for kind in (True, False))
    return {
        "function_right": sum(ours == gold for ours, gold in pairs) / len(pairs),
        "own_right": sum(ours == gold for ours, gold in own) / len(own),
        "own_refused": sum(not ours for ours, _ in own) / len(own),
        "others_acted_on": sum(bool(ours) for ours, _ in others) / max(len(others), 1),
        "overheard_acted_on": acted(nlu, overheard_lines()),
    }


def utterances() -> None:
    nlu = trained("cockpit", Corpus(examples("utterances_train")), tools=TOOLS)
    keys = ("function_right", "own_refused", "overheard_acted_on")
    show("447 functions", [scores(nlu, examples(f"utterances_{SPLIT}"))], keys)
    size = sum(path.stat().st_size for path in (MODELS / "cockpit").rglob("*"))
    texts, session = [example.text for example in examples("utterances_dev")], nlu.session()
    started = time.process_time()
    for text in texts:
        session.parse(text)
    each = (time.process_time() - started) / len(texts)
    print(f"the folder has {size / 1e6:.1f} MB, and a streamed turn takes {1000 * each:.2f} ms")


def five_examples() -> None:
    nlu = trained("cockpit-five", first_examples(), tools=TOOLS)
    keys = ("function_right", "own_refused", "overheard_acted_on")
    show("five examples a function", [scores(nlu, examples(f"utterances_{SPLIT}"))], keys)


def calls() -> None:
    data = [COCKPIT / f"{name}_train.jsonl" for name in ("utterances", "calls")]
    nlu = trained("cockpit-calls", data, tools=TOOLS)
    metrics = silstm.evaluate(nlu, COCKPIT / f"calls_{SPLIT}.jsonl").metrics
    keys = ("accuracy_when_sure", "answered_at_90", "answered_at_95")
    show("whole calls", [metrics], ("intent_accuracy", "call_accuracy", *keys))


def twelve() -> None:
    data, test = Corpus(examples("twelve_train")), examples(f"twelve_{SPLIT}")
    runs = [scores(trained(f"twelve-{seed}", data, seed=seed), test) for seed in range(3)]
    show("twelve functions", runs, ("own_right", "own_refused", "others_acted_on"))


def growth() -> None:
    """Processor time and peak memory. The smaller runs come first, as the peak never falls."""
    every = examples("utterances_train")
    names = random.Random(0).sample(sorted({example.intents for example in every}), 45)
    subsets = {
        "45 functions": [example for example in every if example.intents in names],
        "a tenth of the turns": random.Random(0).sample(every, len(every) // 10),
        "all": every,
    }
    for name, subset in subsets.items():
        started = processor_seconds()
        with TemporaryDirectory() as folder:
            silstm.train(Corpus(subset), Path(folder, "model"))
        seconds, peak = (
            processor_seconds() - started,
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss,
        )
        print(f"{name}: {len(subset)} turns train in {seconds:.0f} s and {peak / 1024:.0f} MB")


def processor_seconds() -> float:
    """With those of the processes that build the batches."""
    return sum(os.times()[:4])


if __name__ == "__main__":
    parts = {
        "utterances": utterances,
        "five-examples": five_examples,
        "calls": calls,
        "twelve": twelve,
    }
    run_parts(parts, named_only={"growth": growth})
