"""Accuracy on the tagged corpora's test sets. The best epoch is chosen on each one's dev set.

python -m benchmarks.corpora [PART...]
"""

from functools import partial

import silstm
from benchmarks.common import run_parts, show, split, trained

SINGLE = ["augment.compose=0", "training.epochs=28"]  # short turns, each with one request
SENTENCE = ["graph.interaction=sentence"]
ENGLISH_BERT = ["network.pretrained=google-bert/bert-base-uncased", "network.backend=dgm"]

# Each part's corpus, config and overrides.
RUNS = {
    "cais": ("cais", "default", []),
    "mixatis": ("mixatis_clean", "dgm", []),
    "mixsnips": ("mixsnips_clean", "dgm", ["training.epochs=7"]),
    "atis": ("atis", "dgm", SINGLE),
    "snips": ("snips", "dgm", SINGLE),
    "atis-paper": ("atis", "dgm-paper", ["training.epochs=45"]),
    "mixatis-paper": ("mixatis_clean", "dgm-paper", []),
    "mixatis-sentence": ("mixatis_clean", "dgm-paper", SENTENCE),
    "mixatis-parameters": ("mixatis_clean", "dgm-paper", [*SENTENCE, "graph.decoder_layers=2"]),
    "mixatis-gcn": ("mixatis_clean", "dgm-paper", ["graph.interaction=gcn"]),
    "mixatis-accurate": ("mixatis_clean", "accurate", ENGLISH_BERT),
}


def report(name: str) -> None:
    corpus, config, overrides = RUNS[name]
    nlu = trained(
        name, split(corpus, "train"), dev=split(corpus, "dev"), config=config, overrides=overrides
    )
    keys = ("joint_accuracy", "slot_f1", "intent_accuracy", "expected_calibration_error")
    show(name, [silstm.evaluate(nlu, split(corpus, "test")).metrics], keys)


if __name__ == "__main__":
    run_parts({name: partial(report, name) for name in RUNS})
