"""The epochs of a run, with their validation and their checkpoints."""

import copy
import logging
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch

from silstm.networks import Network
from silstm.progress import track
from silstm.training.data.dataset import Dataset
from silstm.training.data.epochs import Epochs
from silstm.training.loop import Trainer

_REPORTED = ("joint_accuracy", "intent_accuracy", "macro_f1", "slot_f1", "call_accuracy")

log = logging.getLogger("silstm")


class Datasets(NamedTuple):
    """What a run trains on. `whole` is `first` itself, unless the held-out turns rejoin."""

    first: Dataset
    whole: Dataset


class EpochTime(NamedTuple):
    """An epoch's log record has this as `epoch_time`."""

    steps: int
    training: float  # seconds
    whole: float  # with the wait for its batches


class Fitted(NamedTuple):
    network: Network
    validated: Network | None  # as it was before it saw any held-out turn


def fit(
    trainer: Trainer,
    datasets: Datasets,
    validate: Callable[[Network], Mapping[str, Any]] | None,
    checkpoint: Path,
    identity: str,
    seed: int,
) -> Fitted:
    """Keep the best epoch, or, where the held-out turns rejoin for the last epochs, the last."""
    settings = datasets.first.data.config.training
    rejoins = datasets.whole is not datasets.first
    joining = settings.epochs
    if rejoins:
        joining = min(round(settings.epochs * (1 - settings.rejoin)), settings.epochs - 1)
    progress = trainer.resume(checkpoint, identity) or {"epochs": 0, "score": -1.0, "kept": None}
    if progress["epochs"]:
        log.info("Resuming after epoch %d, from %s", progress["epochs"], checkpoint)
    schedule = [datasets.first] * joining + [datasets.whole] * (settings.epochs - joining)
    epochs = Epochs(schedule, seed).starting_at(progress["epochs"], trainer.device)
    started = time.perf_counter()
    for epoch, (torch_seed, batches) in enumerate(epochs, progress["epochs"]):
        built = time.perf_counter()
        torch.manual_seed(torch_seed)
        name = f"Epoch {epoch + 1}/{settings.epochs}"
        loss = trainer.run_epoch(track(batches, name, announce=False), len(batches), epoch)
        trained = time.perf_counter()
        taken = EpochTime(len(batches), trained - built, trained - started)
        report = f"{name}: loss {loss:.3f}, {taken.whole:.1f} s"
        # Where the last epoch is kept in any case, one validation is enough.
        if validate and (epoch == joining - 1 or not rejoins):
            metrics = validate(trainer.result)
            report += "; held out: " + ", ".join(
                f"{key} {metrics[key]:.2%}" for key in _REPORTED if key in metrics
            )
            if rejoins or metrics["joint_accuracy"] >= progress["score"]:
                progress["score"] = metrics["joint_accuracy"]
                progress["kept"] = copy.deepcopy(trainer.result.state_dict())
        log.info("%s", report, extra={"epoch_time": taken})
        progress["epochs"] = epoch + 1
        trainer.save(checkpoint, identity, progress)
        started = time.perf_counter()
    network = trainer.result.eval()
    if progress["kept"] is None:
        return Fitted(network, None)
    # Moving a copied LSTM packs its weights again, as cuDNN wants them.
    validated = copy.deepcopy(network).to(trainer.device) if rejoins else network
    validated.load_state_dict(progress["kept"])
    return Fitted(network, validated)
