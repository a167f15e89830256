"""The loss of a batch. Nothing here reads a value back from the device."""

from contextlib import nullcontext

import torch
from torch import Tensor
from torch.nn import functional

from silstm.config import TrainingConfig
from silstm.networks import Network
from silstm.training.data.batching import Batch


def intent_loss(network: Network, logits: Tensor, targets: Tensor) -> Tensor:
    """Each turn's loss: one choice among the intents, or a yes or no for each (DGM's Eq. 16)."""
    if network.several:
        losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        return losses.sum(1) * targets.any(1)
    if not network.refuses:
        return functional.cross_entropy(logits, targets, reduction="none")
    # Whether to refuse is a yes or no of its own, and a refused turn says nothing of the intents.
    refusal = functional.binary_cross_entropy_with_logits(
        logits[:, 0], targets[:, 0], targets.sum(1), reduction="none"
    )
    return refusal + functional.cross_entropy(logits[:, 1:], targets[:, 1:], reduction="none")


def batch_loss(network: Network, batch: Batch, settings: TrainingConfig, half: bool) -> Tensor:
    """The mean over the turns. With `half`, the network runs in bfloat16 and the losses do not."""
    if settings.r_drop:  # the same turns twice, under different dropout
        batch = {name: torch.cat([tensor, tensor]) for name, tensor in batch.items()}
    mask, chosen = batch["mask"], batch["chosen"]
    with torch.autocast(mask.device.type, torch.bfloat16) if half else nullcontext():
        summary, states, boundaries, values, follow_up, garbled = network.encode(batch, mask)
        logits, counts, _, inaction = network.intents(summary, batch["memory"])
        emissions, relevance = network.tags(states, chosen, mask)
    logits, emissions = logits.float(), emissions.float()

    intents = intent_loss(network, logits, batch["targets"])
    if inaction is not None:  # a near miss is the domain's own wording, and no unrelated turn
        is_inaction, is_command = batch["inaction"].float(), batch["targets"][:, 1:].sum(1)
        intents = intents * (1 - is_inaction) + functional.binary_cross_entropy_with_logits(
            inaction.float(), is_inaction, is_inaction + is_command, reduction="none"
        )
    if counts is not None:
        intents = intents + functional.cross_entropy(
            counts.float(), (chosen >= 0).sum(1) - 1, reduction="none"
        )
    if relevance is not None:  # in a composed turn, an intent's relevance belongs in its own part
        intents = intents - (relevance * batch["parts"]).sum(2).clamp_min(1e-6).log().sum(1)
    tags = network.tag_loss(emissions, batch["tags"], mask) * batch["is_tagged"]
    if network.values and values is not None:
        intents = intents + network.values.loss(values, chosen[:, 0], batch["values"])
    if network.follow_ups and follow_up is not None:
        intents = intents + network.follow_ups.loss(follow_up, batch["follow_up"])
    if garbled is not None:
        labels = batch["garbled"]
        intents = intents + functional.binary_cross_entropy_with_logits(
            garbled.float(), labels.clamp_min(0), (labels >= 0).float(), reduction="none"
        )
    if boundaries is not None:
        starts = batch["starts"]
        intents = intents + functional.binary_cross_entropy_with_logits(
            boundaries.float(), starts.clamp_min(0), (starts >= 0) * mask.float(), reduction="none"
        ).sum(1)
    intents, tags = intents.mean(), tags.mean()
    if settings.r_drop:
        choices = (
            torch.stack([logits, torch.zeros_like(logits)], -1)
            if network.several
            else logits[:, None]
        )
        intents = intents + settings.r_drop * _disagreement(choices).sum(1).mean()
        tags = tags + settings.r_drop * (_disagreement(emissions) * mask.chunk(2)[0]).sum(1).mean()
    return (1 - settings.slot_weight) * intents + settings.slot_weight * tags  # type: ignore[no-any-return]  # Eq. 18


def _disagreement(logits: Tensor) -> Tensor:
    """The symmetric KL divergence between the two halves of a batch (R-Drop)."""
    one, other = logits.log_softmax(-1).clamp_min(-30).chunk(2)
    return ((one.exp() - other.exp()) * (one - other)).sum(-1) / 2
