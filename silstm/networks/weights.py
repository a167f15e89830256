"""Weights as files hold them: in float16, and the large tables in int8 with a scale a row."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

_LARGE = 500_000  # numbers
_SCALES = ".row_scales"


def write_weights(weights: dict[str, Tensor], path: Path, *, int8_tables: bool) -> None:
    stored = {}
    for name, tensor in weights.items():
        if not tensor.is_floating_point():
            stored[name] = tensor
        elif int8_tables and tensor.dim() == 2 and tensor.numel() >= _LARGE:
            scales = (tensor.abs().amax(1, keepdim=True) / 127).clamp_min(1e-6).half()
            stored[name] = (tensor / scales).round().clamp(-127, 127).to(torch.int8)
            stored[name + _SCALES] = scales
        else:
            stored[name] = tensor.half()
    path.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in stored.items()}))


def read_weights(path: Path) -> dict[str, Tensor]:
    stored = load_file(path)
    return {
        name: tensor * stored[name + _SCALES].float() if name + _SCALES in stored else tensor
        for name, tensor in stored.items()
        if not name.endswith(_SCALES)
    }
