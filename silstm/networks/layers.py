"""Small layers over padded turns, [turns, tokens, size]. Padding changes no real token."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from silstm.model.tags import FORBIDDEN


class Dropout(nn.Dropout):
    """Dropout that draws eight masks from each random number: five times as quick on a CPU."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not input.is_cpu or not self.p:
            return super().forward(input)
        words = torch.empty(-(-input.numel() // 8), dtype=torch.int64).random_(-(2**63), None)
        cut = round(self.p * 256)
        keep = words.view(torch.uint8)[: input.numel()].view(input.shape) >= cut
        return input * keep.to(input.dtype).mul_(256 / (256 - cut))


class Window(nn.Conv2d):
    """A convolution over three tokens. It trains as one matrix product, which is quicker."""

    def __init__(self, inputs: int, outputs: int, dilation: int = 1) -> None:
        super().__init__(inputs, outputs, (1, 3), padding=(0, dilation), dilation=(1, dilation))
        # Laid out as the product reads it, so that no step has to copy it.
        self.weight.data = self.weight.data.contiguous(memory_format=torch.channels_last)

    def forward(self, input: Tensor, mask: Tensor | None = None) -> Tensor:
        step, length = self.dilation[1], input.shape[1]
        if torch.onnx.is_in_onnx_export():
            weight = self.weight.squeeze(2)
            maps = functional.conv1d(input.transpose(1, 2), weight, self.bias, 1, step, step)
            return maps.relu().transpose(1, 2)
        padded = functional.pad(zeroed(input, mask), (0, 0, step, step))
        windows = torch.cat([padded[:, n * step : n * step + length] for n in range(3)], -1)
        weight = self.weight.permute(0, 2, 3, 1).flatten(1)
        return functional.linear(windows, weight, self.bias).relu()


class Pointwise(nn.Linear):
    """A linear layer on each token. It exports as a convolution, which int8 runs with its bias."""

    def forward(self, input: Tensor) -> Tensor:
        if not torch.onnx.is_in_onnx_export():
            return super().forward(input)
        return functional.conv1d(
            input.transpose(1, 2), self.weight.unsqueeze(2), self.bias
        ).transpose(1, 2)


class SharedLinear(nn.Linear):
    """Each label's score, from its own weights and those of the parts of its name.

    A rare slot such as return_date.month then learns from depart_date.month and return_date.day,
    and a rare intent such as close_sunroof from close_window and open_sunroof.
    """

    members: Tensor

    def __init__(self, inputs: int, labels: list[list[str]]) -> None:
        super().__init__(inputs, len(labels))
        parts = list(dict.fromkeys(part for label in labels for part in label))
        members = [[float(part in label) for part in parts] for label in labels]
        self.register_buffer("members", torch.tensor(members), persistent=False)
        self.shared = nn.Parameter(torch.zeros(len(parts), inputs))

    def forward(self, input: Tensor) -> Tensor:
        return functional.linear(input, self.weight + self.members @ self.shared, self.bias)


def tag_scorer(inputs: int, slots: list[str]) -> SharedLinear:
    tags = [[kind, *(f".{part}" for part in slot.split("."))] for slot in slots for kind in "BI"]
    return SharedLinear(inputs, [["O"], *tags])


def zeroed(states: Tensor, mask: Tensor | None) -> Tensor:
    return states if mask is None else states * mask.unsqueeze(-1)


def hidden(scores: Tensor, mask: Tensor | None) -> Tensor:
    """Scores [turns, rows, tokens] with the padding out of reach of a softmax."""
    return scores if mask is None else scores.masked_fill(~mask.unsqueeze(1), FORBIDDEN)


def largest(states: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return states.amax(1)
    return states.masked_fill(~mask.unsqueeze(-1), FORBIDDEN).max(1).values


def mean(states: Tensor, mask: Tensor | None) -> Tensor:
    if mask is None:
        return states.mean(1)
    return zeroed(states, mask).sum(1) / mask.sum(1, keepdim=True)


def pick(states: Tensor, places: Tensor) -> Tensor:
    """The states at `places` [turns, n]."""
    return states.gather(1, places.unsqueeze(-1).expand(-1, -1, states.shape[-1]))


def last(states: Tensor, mask: Tensor | None) -> Tensor:
    return states[:, -1] if mask is None else pick(states, mask.sum(1, keepdim=True) - 1)[:, 0]


def backwards(states: Tensor, mask: Tensor | None) -> Tensor:
    """Each turn's tokens in reverse, with the padding left at the end."""
    if mask is None:
        return states.flip(1)
    places = torch.arange(mask.shape[1], device=mask.device)
    return pick(states, torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places))
