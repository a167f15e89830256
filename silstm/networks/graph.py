"""DGM's token-intent graph, as dense batched matrices, and its step-by-step decoder."""

import warnings

import torch
from torch import Tensor, nn
from torch.nn import functional


def adjacency(relevance: Tensor, present: Tensor, alpha: float) -> Tensor:
    """Edges [turns, nodes, nodes] among the tokens and then the intents (Eq. 8).

    A token joins an intent where its relevance exceeds alpha, and the intents join each other.
    The edges are 0 or 1, and those that exist pass their gradient straight through to the
    relevance, and so to w_I. An absent edge's gradient has no bound, so it passes none.
    """
    links = (relevance > alpha) * (1 + relevance - relevance.detach())
    present = present.to(links.dtype).unsqueeze(-1)  # [turns, intents, 1]
    links = links * present  # [turns, intents, tokens]
    tokens = links.transpose(1, 2)
    unlinked = torch.zeros_like(tokens[..., :1] * links[:, :1])
    edges = torch.cat(
        [
            torch.cat([unlinked, tokens], 2),
            torch.cat([links, present * present.transpose(1, 2)], 2),
        ],
        1,
    )
    places = torch.arange(edges.shape[1], device=edges.device)
    return edges.masked_fill(places.unsqueeze(0) == places.unsqueeze(1), 1)


class GraphLayer(nn.Module):
    """Graph attention (Eq. 9-11), or with `heads` 0 a graph convolution."""

    def __init__(self, inputs: int, outputs: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.transform = nn.Linear(inputs, outputs, bias=False)
        if heads:
            self.attention = nn.Parameter(torch.randn(heads, outputs // heads, 2) * 0.1)

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        values = self.transform(nodes)
        if not self.heads:
            scale = edges.sum(-1, keepdim=True).rsqrt()
            return functional.elu(scale * (edges @ (scale * values)))
        turns, size = values.shape[:2]
        values = values.reshape(turns, size, self.heads, -1).transpose(
            1, 2
        )  # [turns, heads, nodes, d]
        halves = (values @ self.attention).float()  # a·[Wr_i ‖ Wr_j] is a sum of two halves
        scores = functional.leaky_relu(halves[..., :1] + halves[..., 1:].transpose(2, 3), 0.2)
        # A softmax over the neighbours, written so that the edges get a gradient.
        weights = scores.clamp(-8, 8).exp() * edges.unsqueeze(1)
        weights = weights / weights.sum(-1, keepdim=True)
        return functional.elu((weights @ values).transpose(1, 2).reshape(turns, size, -1))


class StepDecoder(nn.Module):
    """An LSTM that is fed its previous label distribution (Eq. 13-14)."""

    def __init__(self, inputs: int, size: int, tags: int, layers: int) -> None:
        super().__init__()
        self.read = nn.Linear(inputs, 4 * size)
        sizes = [tags] + [size] * (layers - 1)
        self.gates = nn.ModuleList(nn.Linear(below + size, 4 * size) for below in sizes)
        self.output = nn.Linear(size, tags)

    def forward(self, states: Tensor) -> Tensor:
        steps = _steps
        if torch.onnx.is_in_onnx_export():  # a trace would unroll the loop for one length
            with warnings.catch_warnings(action="ignore"):
                steps = torch.jit.script(_steps)
        layers = [*self.gates, self.output]
        weights = [torch.as_tensor(layer.weight) for layer in layers]
        return steps(self.read(states), weights, [torch.as_tensor(layer.bias) for layer in layers])


def _steps(read: Tensor, weights: list[Tensor], biases: list[Tensor]) -> Tensor:
    layers = len(weights) - 1
    zeros = torch.zeros_like(read[:, 0].chunk(4, 1)[0])
    first, first_cell, second, second_cell = zeros, zeros, zeros, zeros
    labels = torch.zeros_like(functional.linear(zeros, weights[-1]))
    logits = []
    # Unbinding makes one gradient where indexing makes one a token, but does not export.
    tokens = read.transpose(0, 1) if torch.jit.is_scripting() else read.unbind(1)  # type: ignore[attr-defined]
    for place in range(read.size(1)):
        gates = tokens[place] + functional.linear(
            torch.cat([labels, first], 1), weights[0], biases[0]
        )
        first, first_cell = _cell(gates, first_cell)
        top = first
        if layers > 1:
            gates = functional.linear(torch.cat([first, second], 1), weights[1], biases[1])
            second, second_cell = _cell(gates, second_cell)
            top = second
        logits.append(functional.linear(top, weights[-1], biases[-1]))
        labels = logits[-1].softmax(1)
    return torch.stack(logits, 1)


def _cell(gates: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
    keep, write, show, candidate = gates.chunk(4, 1)
    cell = keep.sigmoid() * cell + write.sigmoid() * candidate.tanh()
    return show.sigmoid() * cell.tanh(), cell
