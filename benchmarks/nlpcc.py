"""Accuracy on the NLPCC 2018 test set, with the official thesauri and predicted history.

python -m benchmarks.nlpcc [PART...]
"""

import random
from functools import partial
from typing import Any

import silstm
from benchmarks.common import (
    DATA,
    HEADLINE,
    MODELS,
    OFFICIAL,
    ON_DEV,
    run_parts,
    show,
    split,
    trained,
)
from silstm.formats import read_corpus
from silstm.lexicon import read_thesauri
from silstm.model.folder import BUILTIN
from silstm.training.pretraining.text import television_dialog
from silstm.training.speech import PHRASES, phrases
from silstm.types import Corpus, Example

PHRASE_FILES = ("car.txt", "driving.txt", "idle.txt")
TALK = 6000  # lines of television dialog
SEEDS = (0, 1)
KEYS = (*HEADLINE, "accuracy_when_sure", "parse_calibration_error")
RECIPES: dict[str, dict[str, Any]] = {
    "default": {},
    "tiny": {"config": "tiny"},
    "paper": {"config": "paper"},
    "dgm": {"config": "dgm"},
    "accurate": {"config": "accurate"},
    "no-memory": {"config": "tiny", "overrides": ["features.memory=false"]},
    "no-thesauri": {"config": "tiny", "thesauri": None, "overrides": ["features.thesauri=false"]},
    "no-rectification": {"config": "tiny", "overrides": ["network.rectify=off"]},
}


def model(recipe: str, seed: int = 0) -> silstm.Pipeline:
    options = {"thesauri": OFFICIAL, "seed": seed, **RECIPES[recipe]}
    return trained(f"{recipe}-{seed}", split("nlpcc2018", "train"), **options)


def scores(nlu: Any) -> dict[str, Any]:
    return silstm.evaluate(nlu, split("nlpcc2018", "test")).metrics


def report(recipe: str) -> None:
    seeds = SEEDS if recipe == "default" else SEEDS[:1]
    show(recipe, [scores(model(recipe, seed)) for seed in seeds], KEYS)


def builtin() -> None:
    show("built-in, official thesauri", [scores(silstm.load(thesauri=OFFICIAL))], KEYS)
    show("built-in, its own thesauri", [scores(silstm.load())], KEYS)


def builtin_data() -> Corpus:
    """NLPCC, the project's own sessions, and talk that is out of scope after any history."""
    own = read_corpus([PHRASES / name for name in PHRASE_FILES]).examples
    # A shorter line may as well be a song's name.
    lines = sorted({line for line in television_dialog(DATA / "text") if len(line) >= 5})
    talk = [
        *random.Random(0).sample(lines, TALK),
        *phrases("overheard"),
        *phrases("announcements") * 3,
    ]
    others = [Example(text, ("OTHERS",)) for text in talk if len(text) >= 5]
    return Corpus([*split("nlpcc2018", "train").examples, *own, *others])


def retrain() -> None:
    """Train the built-in model, in place. With SILSTM_SPLIT=dev, a copy that is blind to dev."""
    out = MODELS / "builtin" if ON_DEV else BUILTIN
    silstm.train(builtin_data(), out, thesauri=OFFICIAL, config="builtin")


def comparison() -> None:
    """The SI-LSTM paper's tables: its other systems, then `tiny` less each part in turn."""
    from benchmarks import classic

    corpora = split("nlpcc2018", "train"), split("nlpcc2018", "test")
    lists = {slot: [e.value for e in entries] for slot, entries in read_thesauri(OFFICIAL).items()}
    for name, evaluation in classic.run(*corpora, lists).items():
        show(name, [evaluation.metrics])
    for recipe in ("paper", "tiny", "no-memory", "no-thesauri", "no-rectification"):
        report(recipe)
    for rule in ("off", "paper"):
        show(f"corrector {rule}", [scores(silstm.load(MODELS / "tiny-0", corrector=rule))])


if __name__ == "__main__":
    parts = {name: partial(report, name) for name in RECIPES}
    run_parts(
        parts | {"builtin": builtin, "comparison": comparison}, named_only={"retrain": retrain}
    )
