"""The tag losses: each turn's negative log-likelihood, [turns]."""

import torch
from torch import Tensor, nn
from torchcrf import CRF

_RANGE = 1200  # of the exponents that float64 holds, with some to spare
_LONGEST = 128  # tokens: past this the floor would bite, so a batch learns each tag on its own


class TokenLoss(nn.Module):
    """Each tag on its own (DGM's Eq. 17)."""

    def forward(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        return -(emissions.log_softmax(-1).gather(2, tags.unsqueeze(-1))[..., 0] * mask).sum(1)

    def transitions(self) -> list[list[float]] | None:
        return None


class ConstrainedCRF(TokenLoss):
    """A CRF whose transitions only forbid broken BIO sequences, with no loop over the tokens.

    A well-formed sequence is a chain of segments, each an outside token or a whole span. With
    w[s, t] the weight of the segments from token s to token t, the weight of all such sequences
    over the first t + 1 tokens is z[t + 1] = Σ z[s]·w[s, t]: one triangular system.

    The loss is `share` the CRF's and for the rest each tag's own. That teaches the best tags to be
    well formed by themselves, so that parsing seldom has to run Viterbi.
    """

    def __init__(self, share: float = 0.5) -> None:
        super().__init__()
        self._share = share

    def forward(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        loss, length = super().forward(emissions, tags, mask), emissions.shape[1]
        if length > _LONGEST:
            return loss
        scores = emissions.log_softmax(-1).double()
        # A span's weight is a product of one factor for its start and one for its end, so the sum
        # over the slots is a matrix product. The floor and the centring keep the factors finite.
        inside = scores[..., 2::2].clamp_min(-_RANGE / length).cumsum(1)  # [turns, tokens, slots]
        inside = inside - inside[:, -1:].detach() / 2
        spans = inside.exp() @ (scores[..., 1::2] - inside).exp().transpose(1, 2)  # [turns, t, s]
        weights = spans.tril() + scores[..., 0].exp().diag_embed()
        # z[1:] = w[:, 0] + w[:, 1:]·z[1:-1], and the solver supplies the unit diagonal.
        system = -nn.functional.pad(weights[..., 1:], (0, 1))
        z = torch.linalg.solve_triangular(system, weights[..., :1], upper=False, unitriangular=True)
        total: Tensor = z[..., 0].gather(1, mask.sum(1, keepdim=True) - 1)[:, 0]
        return loss + self._share * total.clamp_min(1e-30).log().float()


class LearnedCRF(TokenLoss):
    """The classic linear-chain CRF (SI-LSTM's Eq. 1)."""

    def __init__(self, tags: int) -> None:
        super().__init__()
        self.crf = CRF(tags, batch_first=True)

    def forward(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        return -self.crf(emissions, tags, mask, reduction="none")  # type: ignore[no-any-return]

    def transitions(self) -> list[list[float]]:
        """In the runtime's layout, where the last row and column are a turn's edges."""
        scores = nn.functional.pad(self.crf.transitions.detach(), (0, 1, 0, 1))
        scores[-1, :-1] = self.crf.start_transitions.detach()
        scores[:-1, -1] = self.crf.end_transitions.detach()
        return scores.tolist()
