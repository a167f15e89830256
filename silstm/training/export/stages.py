"""A torch network behind the runtime's three stages, for validation and for export."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from silstm.correction import Gate
from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import Featuriser
from silstm.model.graphs import Array, Graph, Graphs
from silstm.networks import Network
from silstm.runtime import Pipeline
from silstm.runtime.nlu.confidence import UNCALIBRATED
from silstm.types import Rule

TorchStage = Callable[[Network, dict[str, Tensor]], list[Tensor]]


def _encoder(network: Network, inputs: dict[str, Tensor]) -> list[Tensor]:
    summary, states, boundaries = network.encode(inputs, None)
    if boundaries is None:
        return [summary, states]
    return [summary, states, boundaries - network.boundary_threshold]


def _intents(network: Network, inputs: dict[str, Tensor]) -> list[Tensor]:
    return network.decide(network.intents(inputs["summary"], inputs["memory"]))


def _tags(network: Network, inputs: dict[str, Tensor]) -> list[Tensor]:
    emissions, relevance = network.tags(inputs["states"], inputs["chosen"], None)
    certainty = emissions.softmax(-1).amax(-1)
    return [emissions.argmax(-1), emissions, certainty, *([] if relevance is None else [relevance])]


STAGES: dict[str, TorchStage] = {"encoder": _encoder, "intents": _intents, "tags": _tags}


def torch_graphs(network: Network) -> Graphs:
    def wrapped(stage: TorchStage) -> Graph:
        @torch.no_grad()
        def run(arrays: dict[str, Array]) -> list[Array]:
            device = network.temperature.device
            inputs = {name: torch.tensor(array, device=device) for name, array in arrays.items()}
            return [output.cpu().numpy() for output in stage(network, inputs)]

        return run

    return Graphs(*map(wrapped, STAGES.values()))


def torch_pipeline(
    network: Network,
    featuriser: Featuriser,
    lexicon: Lexicon,
    gate: Gate | None,
    corrector: Rule | None = None,
) -> Pipeline:
    """The network behind the very code that parses in production, with its raw confidence."""
    transitions = network.tag_loss.transitions()
    spec = replace(featuriser.spec, transitions=transitions, confidence=list(UNCALIBRATED))
    featuriser = Featuriser(spec, featuriser.pieces, featuriser.seen)
    return Pipeline.from_graphs(
        torch_graphs(network), featuriser, lexicon, gate=gate, corrector=corrector
    )
