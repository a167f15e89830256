"""The optimiser, the averaged weights and the checkpoint that lets a stopped run resume."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel

from silstm.config import TrainingConfig
from silstm.files import replacing
from silstm.networks import Network
from silstm.training.cuda_graphs import CapturedBackward, Recorder
from silstm.training.data.batching import Batch, moved
from silstm.training.devices import has_bfloat16
from silstm.training.losses import batch_loss

_WARM_UP = 0.05
_AVERAGE_EVERY = 8

log = logging.getLogger("silstm")


def _recent_mean(mean: Tensor, latest: Tensor, count: Tensor | int) -> Tensor:
    """An average that reaches back over about a tenth of the run so far."""
    return mean.lerp(latest, torch.as_tensor(10 / (count + 1)).clamp(max=1))


class Trainer:
    def __init__(
        self,
        network: Network,
        settings: TrainingConfig,
        device: torch.device,
        slow: tuple[str, ...],
    ) -> None:
        """The layers whose names start as one of `slow` learn at the pretrained rate."""
        self.network, self.device, self._settings = network.to(device), device, settings
        self._averaged = None
        if settings.averaging:  # moving a copied LSTM packs its weights again, as cuDNN wants them
            self._averaged = AveragedModel(network, device, avg_fn=_recent_mean)
        self._captured = None
        if device.type == "cuda" and settings.cuda_graphs:
            self._captured = CapturedBackward(self._backward, device, Recorder())
        self._half = has_bfloat16(device)
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for name, parameter in network.named_parameters():
            rate = settings.pretrained_learning_rate if name.startswith(slow) else None
            decay = settings.weight_decay if parameter.dim() > 1 else 0
            if parameter.requires_grad:
                key = settings.learning_rate if rate is None else rate, decay
                groups.setdefault(key, []).append(parameter)
        self._optimiser = torch.optim.AdamW(
            [
                {"params": parameters, "peak": rate, "weight_decay": decay}
                for (rate, decay), parameters in groups.items()
            ],
            betas=(0.9, 0.99),
            fused=True,
        )

    @property
    def result(self) -> Network:
        """The network to keep: the averaged one, if there is one."""
        return cast(Network, self._averaged.module) if self._averaged else self.network

    def run_epoch(self, batches: Iterable[Batch], count: int, epoch: int) -> float:
        """Train on `count` batches, and return their mean loss."""
        settings = self._settings
        self.network.train()
        total = torch.zeros((), device=self.device)
        for step, batch in enumerate(batches, 1):
            # By the share of the run that is done, since epochs differ in their numbers of steps.
            progress = (epoch + step / count) / settings.epochs
            rate = min(
                progress / _WARM_UP, (1.02 - progress) / (1 - _WARM_UP) if settings.decay else 1
            )
            for group in self._optimiser.param_groups:
                group["lr"] = group["peak"] * rate
            total += self.step(batch)
            if self._averaged and (step % _AVERAGE_EVERY == 0 or step == count):
                self._averaged.update_parameters(self.network)
        self.network.eval()
        self.result.eval()
        return float(total) / count

    def step(self, batch: Batch) -> Tensor:
        if self._captured:
            loss = self._captured(batch)
        else:
            loss = self._backward(moved(batch, self.device))
        self._optimiser.step()
        return loss

    def _backward(self, batch: Batch) -> Tensor:
        # A graph writes the gradients to the addresses that they had when it was captured.
        self._optimiser.zero_grad(set_to_none=self._captured is None)
        loss = batch_loss(self.network, batch, self._settings, self._half)
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0, foreach=True)
        return loss.detach()

    def save(self, path: Path, run: str, progress: dict[str, Any]) -> None:
        state = {
            "run": run,
            "progress": progress,
            "network": self.network.state_dict(),
            "averaged": self._averaged and self._averaged.state_dict(),
            "optimiser": self._optimiser.state_dict(),
        }
        with replacing(path) as draft:
            draft.touch(0o600)  # it is made from data that may be private
            torch.save(state, draft)

    def resume(self, path: Path, run: str) -> dict[str, Any] | None:
        """The saved progress, if the checkpoint is of this very run."""
        try:
            state = torch.load(path, self.device, weights_only=True)
        except Exception:  # absent or unreadable: a checkpoint only ever saves time
            return None
        if state.get("run") != run:
            log.info("Starting afresh: %s is of other data or settings", path)
            return None
        self.network.load_state_dict(state["network"])
        if self._averaged:
            self._averaged.load_state_dict(state["averaged"])
        self._optimiser.load_state_dict(state["optimiser"])
        return dict(state["progress"])
