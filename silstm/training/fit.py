"""The epochs of a run, with their validation and their checkpoints."""

import copy
import logging
import random
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch

from silstm.networks import Network
from silstm.progress import track
from silstm.training.data.dataset import Dataset
from silstm.training.loop import Trainer

_REPORTED = ("joint_accuracy", "intent_accuracy", "macro_f1", "slot_f1")

log = logging.getLogger("silstm")


class Datasets(NamedTuple):
    """What a run trains on. `whole` is `first` itself, unless the held-out turns rejoin."""

    first: Dataset
    whole: Dataset


class Fitted(NamedTuple):
    network: Network
    validated: Network | None  # as it was before it saw any held-out turn


def fit(
    trainer: Trainer,
    data: Datasets,
    validate: Callable[[Network], Mapping[str, Any]] | None,
    checkpoint: Path,
    identity: str,
    seed: int,
) -> Fitted:
    """Keep the best epoch, or, where the held-out turns rejoin for the last epochs, the last."""
    settings = data.first.material.config.training
    rejoins = data.whole is not data.first
    joining = settings.epochs
    if rejoins:
        joining = min(round(settings.epochs * (1 - settings.rejoin)), settings.epochs - 1)
    progress = trainer.resume(checkpoint, identity) or {"epochs": 0, "score": -1.0, "kept": None}
    if progress["epochs"]:
        log.info("Resuming after epoch %d, from %s", progress["epochs"], checkpoint)
    for epoch in range(progress["epochs"], settings.epochs):
        started = time.perf_counter()
        # Each epoch has a seed of its own, so that a resumed run equals an unbroken one.
        rng = random.Random(f"{seed}/{epoch}")
        torch.manual_seed(rng.getrandbits(63))
        batches = (data.first if epoch < joining else data.whole).epoch(rng)
        if trainer.device.type == "cuda":
            batches = [{name: t.pin_memory() for name, t in batch.items()} for batch in batches]
        name = f"Epoch {epoch + 1}/{settings.epochs}"
        loss = trainer.run_epoch(track(batches, name, announce=False), len(batches), epoch)
        report = f"{name}: loss {loss:.3f}, {time.perf_counter() - started:.1f} s"
        if validate and epoch < joining:
            metrics = validate(trainer.result)
            report += "; held out: " + ", ".join(f"{key} {metrics[key]:.2%}" for key in _REPORTED)
            if rejoins or metrics["joint_accuracy"] >= progress["score"]:
                progress["score"] = metrics["joint_accuracy"]
                progress["kept"] = copy.deepcopy(trainer.result.state_dict())
        log.info("%s", report)
        progress["epochs"] = epoch + 1
        trainer.save(checkpoint, identity, progress)
    network = trainer.result.eval()
    if progress["kept"] is None:
        return Fitted(network, None)
    validated = copy.deepcopy(network) if rejoins else network
    validated.load_state_dict(progress["kept"])
    return Fitted(network, validated)
