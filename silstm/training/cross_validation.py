"""Cross-validation by session: every turn is parsed by a model that never saw its session."""

import logging
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from silstm.errors import UsageError
from silstm.evaluation import Evaluation, compare
from silstm.training.data.reading import Data, corpus_of
from silstm.training.data.split import shuffled_groups
from silstm.training.train import train
from silstm.types import Turn

log = logging.getLogger("silstm")


def cross_validate(data: Data, folds: int, *, seed: int = 0, **options: Any) -> Evaluation:
    """Train `folds` models, with the options of `train`, and score all their held-out turns."""
    corpus = corpus_of(data)
    examples, sessions = corpus.examples, shuffled_groups(corpus.examples, seed)
    if not 2 <= folds <= len(sessions):
        raise UsageError(
            f"folds must be from 2 to the number of sessions or wordings, {len(sessions)}, "
            f"not {folds}"
        )
    # Dealt in order of their first intent, so that each fold gets its share of a rare one.
    sessions.sort(key=lambda session: examples[session[0]].intents or ())
    options["overrides"] = list(options.get("overrides", ()))  # each fold reads them
    parsed: dict[int, Turn] = {}
    out_of_scope = None
    for fold in range(folds):
        log.info("Fold %d of %d", fold + 1, folds)
        held = dict.fromkeys(sorted(n for session in sessions[fold::folds] for n in session))
        rest = [example for number, example in enumerate(examples) if number not in held]
        with TemporaryDirectory() as scratch:
            part = replace(corpus, examples=rest)
            nlu = train(part, Path(scratch, "model"), seed=seed, **options)
            pairs = ((examples[number].session, examples[number].text) for number in held)
            parsed.update(zip(held, nlu.parse_stream(pairs), strict=True))
        out_of_scope = out_of_scope or nlu.out_of_scope
    return compare(corpus, [parsed[n] for n in range(len(examples))], out_of_scope=out_of_scope)
