"""A linear vote on the intent, beside the network: it remembers rare wordings."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from silstm.networks.layers import last, zeroed

_MOST_WEIGHTS = 720_000
# A token, a pair and a triple each hash to a weighted sum of rows, small enough to be exact.
_MIXERS = [[0, 0, 61], [0, 389, 113], [283, 167, 59]]


class NGrams(nn.Module):
    """Weights for hashed character n-grams, thesaurus columns and memory cells, set by a fit."""

    mixers: Tensor
    grams: Tensor
    columns: Tensor
    cells: Tensor

    def __init__(self, intents: int, columns: int) -> None:
        super().__init__()
        buckets = min(max(_MOST_WEIGHTS // intents, 2**13), 2**16) | 1
        self.register_buffer("mixers", torch.tensor(_MIXERS).float().unsqueeze(1), persistent=False)
        self.register_buffer("grams", torch.zeros(buckets, intents))
        self.register_buffer("columns", torch.zeros(2 * columns, intents))
        self.register_buffer("cells", torch.zeros(2 * intents, intents))

    def buckets(self, ids: Tensor) -> Tensor:
        """[turns, 3, tokens + 2]. Padding alone gives bucket 0, whose weights stay zero."""
        exact = torch.float32 if torch.onnx.is_in_onnx_export() else torch.float64
        sums = functional.conv1d(ids.unsqueeze(1).to(exact), self.mixers.to(exact), padding=2)
        return sums.long() % len(self.grams)

    def flags(self, matches: Tensor, mask: Tensor | None) -> Tensor:
        """Each column anywhere in the turn, then on its last token."""
        return torch.cat([zeroed(matches, mask).amax(1), last(matches, mask)], 1).float()

    def forward(self, inputs: dict[str, Tensor], mask: Tensor | None) -> Tensor:
        """The votes [turns, intents] of all but the memory cell."""
        grams = functional.embedding(self.buckets(inputs["ids"]).flatten(1), self.grams)
        return grams.sum(1) + self.flags(inputs["matches"], mask) @ self.columns
