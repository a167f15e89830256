"""Accuracy on the tagged corpora's test sets. The best epoch is chosen on each one's dev set.

python -m benchmarks.corpora [PART...]
"""

from functools import partial

import silstm
from benchmarks.common import run_parts, show, split, trained

# One rare sentence of MixATIS moves its scores by several points, so one seed says little.
SEEDS = {"mixatis_clean": 3}
SENTENCE = ["graph.interaction=sentence"]

# Each part's corpus, config and overrides.
RUNS = {
    "cais": ("cais", "default", []),
    "mixatis": ("mixatis_clean", "dgm", []),
    "mixsnips": ("mixsnips_clean", "dgm", []),
    "atis": ("atis", "dgm", []),
    "snips": ("snips", "dgm", []),
    "mixatis-paper": ("mixatis_clean", "dgm-paper", []),
    "mixatis-sentence": ("mixatis_clean", "dgm-paper", SENTENCE),
    "mixatis-parameters": ("mixatis_clean", "dgm-paper", [*SENTENCE, "graph.decoder_layers=2"]),
    "mixatis-gcn": ("mixatis_clean", "dgm-paper", ["graph.interaction=gcn"]),
}


def report(name: str) -> None:
    corpus, config, overrides = RUNS[name]
    options = {"dev": split(corpus, "dev"), "config": config, "overrides": overrides}
    models = (
        trained(f"{name}-{seed}", split(corpus, "train"), seed=seed, **options)
        for seed in range(SEEDS.get(corpus, 1))
    )
    keys = ("joint_accuracy", "slot_f1", "intent_accuracy", "parse_calibration_error")
    show(name, [silstm.evaluate(nlu, split(corpus, "test")).metrics for nlu in models], keys)


if __name__ == "__main__":
    run_parts({name: partial(report, name) for name in RUNS})
