"""Heads on the encoder's states that any backend may have. Neither knows the session."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from silstm.model.relations import REPAIRS, Relation
from silstm.model.spec import Spec
from silstm.model.tags import FORBIDDEN
from silstm.networks.layers import largest, mean

UNLABELLED = -1
ACTIONS = 8  # at most: open, close, up, down and so on
_ACTION_GAIN = 2  # so that the shared weights learn sooner than each intent's own
_SHARED = 0.7  # of a thingless follow-up's label; the rest lets 再响点 favour the volume
_WHOLE_PRIOR = 3.0  # log odds


class Values(nn.Module):
    """A score for each of `spec.values`, from the whole turn and from its most telling token.

    Functions that share an argument share its rows.
    """

    allowed: Tensor
    owners: Tensor

    def __init__(self, inputs: int, spec: Spec) -> None:
        super().__init__()
        self.evidence = nn.Linear(inputs, len(spec.values))
        self.overall = nn.Linear(2 * inputs, len(spec.values))
        allowed = torch.zeros(len(spec.intents), len(spec.values), dtype=torch.bool)
        for row, intent in zip(allowed, spec.intents, strict=True):
            row[[n for own in spec.value_columns(intent).values() for n in own]] = True
        names = spec.predicted_arguments
        owners = torch.tensor([[name == own for own, _ in spec.values] for name in names])
        self.register_buffer("allowed", allowed, persistent=False)
        self.register_buffer("owners", owners, persistent=False)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        return largest(self.evidence(states), mask) + self.overall(_pooled(states, mask))  # type: ignore[no-any-return]

    def loss(self, scores: Tensor, intents: Tensor, targets: Tensor) -> Tensor:
        """Each turn's. `targets` [turns, arguments] are columns of `scores`, or UNLABELLED."""
        allowed = self.allowed[intents].unsqueeze(1) & self.owners
        logits = scores.float().unsqueeze(1).masked_fill(~allowed, FORBIDDEN).transpose(1, 2)
        return _cross_entropy(logits, targets).sum(1)


class FollowUps(nn.Module):
    """What `model.relations` describes.

    `kinship` [intents, 2, intents] and `actions` [intents, ACTIONS] are counted, not learned.
    Intents with one action share weights, so that 关掉 fits all those that close alike.
    """

    kinship: Tensor
    actions: Tensor

    def __init__(self, inputs: int, intents: int) -> None:
        super().__init__()
        self.scores = nn.Linear(2 * inputs, REPAIRS + 1 + ACTIONS + intents)
        self.register_buffer("actions", torch.zeros(intents, ACTIONS))
        nn.init.constant_(self.scores.bias[Relation.WHOLE], _WHOLE_PRIOR)
        self.register_buffer("kinship", torch.zeros(intents, 2, intents, dtype=torch.uint8))

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        return self.scores(_pooled(states, mask))  # type: ignore[no-any-return]

    def probabilities(self, scores: Tensor) -> Tensor:
        relations, repairs, fits = self._split(scores)
        return torch.cat([relations.softmax(1), repairs.sigmoid(), fits.softmax(1)], 1)

    def fits(self, scores: Tensor) -> Tensor:
        """Logits of how well the words fit each intent: a second opinion on a whole request."""
        return self._split(scores)[2]

    def loss(self, scores: Tensor, labels: Tensor) -> Tensor:
        """Each turn's. `labels` [turns, 3] are its relation, whether it repairs, and its intent."""
        relations, repairs, fits = self._split(scores.float())
        relation, is_repair, intent = labels.unbind(1)
        either = torch.cat([torch.zeros_like(repairs), repairs], 1)
        # 把它关掉 fits every intent that closes, whichever one it was made from.
        alike = self.actions[intent] @ self.actions.T
        shared = _SHARED * (relation == Relation.SAME_THING) * alike.amax(1)
        of_alike = -(fits.log_softmax(1) * alike).sum(1) / alike.sum(1).clamp_min(1)
        return (
            _cross_entropy(relations, relation)
            + _cross_entropy(either, is_repair)
            + _cross_entropy(fits, intent).lerp(of_alike, shared)
        )

    def _split(self, scores: Tensor) -> tuple[Tensor, ...]:
        relations, repairs, actions, own = scores.split([REPAIRS, 1, ACTIONS, len(self.actions)], 1)
        return relations, repairs, own + _ACTION_GAIN * actions @ self.actions.T


def _pooled(states: Tensor, mask: Tensor | None) -> Tensor:
    return torch.cat([largest(states, mask), mean(states, mask)], 1)


def _cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits, targets, ignore_index=UNLABELLED, reduction="none")
