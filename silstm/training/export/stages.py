"""A torch network behind the runtime's three stages, for validation and for export."""

from collections.abc import Callable

import torch
from torch import Tensor

from silstm.networks import Network
from silstm.runtime.stages import Array, Stage, Stages

TorchStage = Callable[[Network, dict[str, Tensor]], list[Tensor]]


def _encoder(network: Network, inputs: dict[str, Tensor]) -> list[Tensor]:
    return list(network.encode(inputs, None))


def _intents(network: Network, inputs: dict[str, Tensor]) -> list[Tensor]:
    return network.decide(network.intents(inputs["summary"], inputs["memory"]))


def _tags(network: Network, inputs: dict[str, Tensor]) -> list[Tensor]:
    emissions, relevance = network.tags(inputs["states"], inputs["chosen"], None)
    return [emissions.argmax(-1), emissions, *([] if relevance is None else [relevance])]


STAGES: dict[str, TorchStage] = {"encoder": _encoder, "intents": _intents, "tags": _tags}


def torch_stages(network: Network) -> Stages:
    def wrapped(stage: TorchStage) -> Stage:
        @torch.no_grad()
        def run(arrays: dict[str, Array]) -> list[Array]:
            device = network.temperature.device
            inputs = {name: torch.tensor(array, device=device) for name, array in arrays.items()}
            return [output.cpu().numpy() for output in stage(network, inputs)]

        return run

    return Stages(*map(wrapped, STAGES.values()))
