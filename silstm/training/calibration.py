"""Temperature scaling on held-out turns, so that a confidence of 0.8 is right 80% of the time."""

from collections.abc import Iterable

import torch

from silstm.networks import Network
from silstm.training.data.batching import Batch
from silstm.training.losses import intent_loss

_PRIOR = 4.0  # how strongly a handful of held-out turns is pulled back towards no scaling


@torch.no_grad()
def favour_rejection(network: Network, log_odds: float) -> None:
    """Real out-of-scope speech lies nearer to commands than generated speech does."""
    network.intent_output.bias[0] += log_odds * network.temperature


@torch.no_grad()
def calibrate(network: Network, batches: Iterable[Batch]) -> None:
    device = network.temperature.device
    logits, targets = [], []
    for batch in batches:
        batch = {name: tensor.to(device) for name, tensor in batch.items()}
        logits.append(
            network.intents(network.encode(batch, batch["mask"])[0], batch["memory"]).logits
        )
        targets.append(batch["targets"])
    if not logits:
        return
    scores, truth = torch.cat(logits), torch.cat(targets)
    temperatures = torch.logspace(-0.5, 0.7, 61, device=device)
    losses = torch.stack(
        [intent_loss(scores / t, truth, network.several).sum() for t in temperatures]
    )
    network.temperature.copy_(temperatures[(losses + _PRIOR * temperatures.log() ** 2).argmin()])
