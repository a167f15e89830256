"""The optimiser, the averaged weights and the checkpoint that lets a stopped run resume."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import torch
from torch import nn

from silstm.config import TrainingConfig
from silstm.files import replacing
from silstm.networks import Network
from silstm.training.data.batching import Batch
from silstm.training.devices import has_bfloat16
from silstm.training.losses import batch_loss

_WARM_UP = 0.05
_AVERAGE_EVERY = 8
_PRETRAINED = "encoder.pretrained."
_SHARED = (
    "encoder.context.",
    "encoder.embedding.sounds.",
    "encoder.mix.",
    "cnn.",
    "lstm.",
    "graph.",
)


class Learner:
    def __init__(
        self,
        network: Network,
        settings: TrainingConfig,
        device: torch.device,
        *,
        extending: bool = False,
    ) -> None:
        """When `extending`, the layers that all labels share learn at the pretrained rate."""
        slow = _SHARED if extending else _PRETRAINED
        self.network, self.device, self._settings = network.to(device), device, settings
        self.result = copy.deepcopy(network) if settings.averaging else network
        self._half = has_bfloat16(device)
        groups: dict[tuple[bool, bool], list[nn.Parameter]] = {}
        for name, parameter in network.named_parameters():
            if parameter.requires_grad:
                groups.setdefault((name.startswith(slow), parameter.dim() > 1), []).append(
                    parameter
                )
        self._optimiser = torch.optim.AdamW(
            [
                {
                    "params": parameters,
                    "peak": settings.pretrained_learning_rate
                    if pretrained
                    else settings.learning_rate,
                    "weight_decay": settings.weight_decay * matrix,
                }
                for (pretrained, matrix), parameters in groups.items()
            ],
            betas=(0.9, 0.99),
            fused=True,
        )

    def run_epoch(self, batches: Iterable[Batch], count: int, epoch: int) -> float:
        """Train on `count` batches, and return their mean loss."""
        settings = self._settings
        self.network.train()
        total = torch.zeros((), device=self.device)
        for step, batch in enumerate(batches, 1):
            progress = (epoch + step / count) / settings.epochs
            rate = min(
                progress / _WARM_UP, (1.02 - progress) / (1 - _WARM_UP) if settings.decay else 1
            )
            for group in self._optimiser.param_groups:
                group["lr"] = group["peak"] * rate
            total += self.step(batch)
            if settings.averaging and (step % _AVERAGE_EVERY == 0 or step == count):
                # The average reaches back over about a tenth of the run so far.
                self._average(min(1, 10 * _AVERAGE_EVERY / (epoch * count + step)))
        self.network.eval()
        self.result.eval()
        return float(total) / count

    def step(self, batch: Batch) -> torch.Tensor:
        batch = {name: tensor.to(self.device, non_blocking=True) for name, tensor in batch.items()}
        loss = batch_loss(self.network, batch, self._settings, self._half)
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=True)
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.detach()

    @torch.no_grad()
    def _average(self, weight: float) -> None:
        for mean, latest in zip(self.result.parameters(), self.network.parameters(), strict=True):
            mean.lerp_(latest, weight)

    def save(self, path: Path, run: str, progress: dict[str, Any]) -> None:
        state = {
            "run": run,
            "progress": progress,
            "network": self.network.state_dict(),
            "result": self.result.state_dict(),
            "optimiser": self._optimiser.state_dict(),
        }
        with replacing(path) as draft:
            torch.save(state, draft)

    def resume(self, path: Path, run: str) -> dict[str, Any] | None:
        """The saved progress, if the checkpoint is of this very run."""
        try:
            state = torch.load(path, self.device, weights_only=True)
        except Exception:  # absent or unreadable: a checkpoint only ever saves time
            return None
        if state.get("run") != run:
            return None
        self.network.load_state_dict(state["network"])
        self.result.load_state_dict(state["result"])
        self._optimiser.load_state_dict(state["optimiser"])
        return dict(state["progress"])
