"""A linear vote on the intent, beside the network: it remembers rare wordings."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from silstm.model.memory import cell_count
from silstm.networks.layers import last, zeroed

_MOST_WEIGHTS = {False: 720_000, True: 1_100_000}  # by `tfidf`
# A token, a pair and a triple each hash to a weighted sum of rows, small enough to be exact.
_MIXERS = [[0, 0, 61], [0, 389, 113], [283, 167, 59]]


class NGrams(nn.Module):
    """Weights for hashed character n-grams, thesaurus columns and memory cells, set by a fit.

    With `tfidf`, tokens and pairs are weighed by rarity and scaled to unit length, so that a
    turn's votes also say how familiar its wording is. Otherwise triples count too, and all alike.
    """

    mixers: Tensor
    grams: Tensor
    columns: Tensor
    cells: Tensor
    rarity: Tensor

    def __init__(self, intents: int, columns: int, *, tfidf: bool) -> None:
        super().__init__()
        self.tfidf = tfidf
        buckets = min(max(_MOST_WEIGHTS[tfidf] // intents, 2**13), 2**16) | 1
        mixers = torch.tensor(_MIXERS[:2] if tfidf else _MIXERS).float().unsqueeze(1)
        self.register_buffer("mixers", mixers, persistent=False)
        self.register_buffer("grams", torch.zeros(buckets, intents))
        self.register_buffer("columns", torch.zeros(2 * columns, intents))
        self.register_buffer("cells", torch.zeros(cell_count(intents), intents))
        if tfidf:  # each bucket's inverse document frequency, squared
            self.register_buffer("rarity", torch.zeros(buckets, 1))

    def buckets(self, ids: Tensor) -> Tensor:
        """[turns, n-gram sizes, places]. Padding alone gives bucket 0, whose weights stay zero."""
        exact = torch.float32 if torch.onnx.is_in_onnx_export() else torch.float64
        sums = functional.conv1d(ids.unsqueeze(1).to(exact), self.mixers.to(exact), padding=2)
        return sums.long() % len(self.grams)

    def flags(self, matches: Tensor, mask: Tensor | None) -> Tensor:
        """Each column anywhere in the turn, then on its last token."""
        return torch.cat([zeroed(matches, mask).amax(1), last(matches, mask)], 1).float()

    def forward(self, inputs: dict[str, Tensor], mask: Tensor | None) -> Tensor:
        """The votes [turns, intents] of all but the memory cell."""
        buckets = self.buckets(inputs["ids"])
        votes = functional.embedding(buckets, self.grams).sum((1, 2))
        if self.tfidf:
            squares = functional.embedding(buckets, self.rarity).sum((1, 2))
            votes = votes / squares.clamp_min(1).sqrt()
        return votes + self.flags(inputs["matches"], mask) @ self.columns
