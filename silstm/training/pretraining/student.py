"""Training the small encoder to predict the teacher's token states, and their mean."""

import logging
import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from silstm.files import replacing
from silstm.model.features.vocabulary import character_rows
from silstm.model.features.word_features import word_features
from silstm.networks.small_encoder import WIDTH, SmallEncoder
from silstm.progress import track
from silstm.text.tokens import split_characters
from silstm.training.devices import has_bfloat16

_BATCH_TOKENS = 1536
_HIDDEN_TOKENS = 0.06
_PEAK_RATE, _TABLE_RATE = 3e-3, 1e-2  # a table's row is read, and so moved, far less often
_MEAN_WEIGHT = 2.0  # a text's mean state varies less than its tokens' states do

log = logging.getLogger("silstm")


class Student(nn.Module):
    def __init__(self, target_size: int) -> None:
        super().__init__()
        self.encoder = SmallEncoder(0.0, _HIDDEN_TOKENS, frozen=False)
        self.token_state = nn.Linear(WIDTH, target_size)
        self.mean_state = nn.Linear(WIDTH, target_size)

    def forward(self, inputs: dict[str, Tensor], targets: Tensor) -> Tensor:
        """The squared error on texts of one length."""
        states = self.encoder(self.encoder.embed(inputs), None)
        tokens = nn.functional.mse_loss(self.token_state(states).float(), targets)
        mean = nn.functional.mse_loss(self.mean_state(states.mean(1)).float(), targets.mean(1))
        return tokens + _MEAN_WEIGHT * mean


class Texts:
    """All the tokens in one row, with a line break after each text."""

    def __init__(self, texts: Sequence[str], targets: Tensor) -> None:
        turns = [split_characters(text).symbols for text in texts]
        symbols = "\n".join(turns) + "\n"
        characters = character_rows(symbols)
        spoken = torch.from_numpy(characters > 0)
        self.ids = torch.from_numpy(characters)[spoken]
        self.words = torch.from_numpy(word_features()(symbols, characters))[spoken]
        self.targets = targets
        self._lengths = np.array([len(turn) for turn in turns])
        self._starts = self._lengths.cumsum() - self._lengths

    def batches(self, rng: random.Random) -> list[Tensor]:
        """An epoch's batches, each the places [texts, tokens] of texts of one length."""
        batches: list[Tensor] = []
        for length in np.unique(self._lengths).tolist():
            starts = self._starts[self._lengths == length].tolist()
            rng.shuffle(starts)
            places = torch.tensor(starts)[:, None] + torch.arange(length)
            batches += places.tensor_split(-(-places.numel() // _BATCH_TOKENS))
        rng.shuffle(batches)
        return batches


def fit_student(texts: Texts, epochs: int, checkpoint: Path, device: torch.device) -> SmallEncoder:
    """Train from the start, or from the last epoch that `checkpoint` holds."""
    torch.manual_seed(0)
    student = Student(texts.targets.shape[1]).to(device)
    tables = [m.weight for m in student.modules() if isinstance(m, nn.Embedding)]
    others = [p for p in student.parameters() if not any(p is table for table in tables)]
    groups: list[dict[str, Any]] = [{"params": tables}, {"params": others}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [_TABLE_RATE, _PEAK_RATE],
        total_steps=epochs * len(texts.batches(random.Random(0))),
        pct_start=0.05,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    saved = torch.load(checkpoint, device, weights_only=True) if checkpoint.exists() else None
    if saved:
        student.load_state_dict(saved["student"])
        optimiser.load_state_dict(saved["optimiser"])
        schedule.load_state_dict(saved["schedule"])
    for epoch in range(saved["epochs"] if saved else 0, epochs):
        torch.manual_seed(epoch)
        started, total = time.perf_counter(), torch.zeros((), device=device)
        batches = texts.batches(random.Random(epoch))
        for places in track(batches, f"Epoch {epoch + 1}/{epochs}", announce=False):
            inputs = {"ids": texts.ids[places].to(device), "words": texts.words[places].to(device)}
            with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                loss = student(inputs, texts.targets[places].to(device).float())
            (loss * places.numel() / _BATCH_TOKENS).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            total += loss.detach()
        seconds = time.perf_counter() - started
        log.info("Epoch %d/%d: loss %.4f, %.0f s", epoch + 1, epochs, total / len(batches), seconds)
        state = {
            "epochs": epoch + 1,
            "student": student.state_dict(),
            "optimiser": optimiser.state_dict(),
            "schedule": schedule.state_dict(),
        }
        with replacing(checkpoint) as draft:
            torch.save(state, draft)
    return student.encoder
