"""A torch network behind the runtime's three stages, for validation and for export."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor

from silstm.correction import Gate
from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import Featuriser
from silstm.model.graphs import Arrays, Graph, Graphs
from silstm.networks import Network
from silstm.runtime import Pipeline
from silstm.runtime.nlu.confidence import UNCALIBRATED
from silstm.types import Rule

TorchStage = Callable[[Network, dict[str, Tensor]], dict[str, Tensor]]


def _present(**outputs: Tensor | None) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in outputs.items() if tensor is not None}


def _encoder(network: Network, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
    encoded = network.encode(inputs, None)
    if encoded.boundaries is not None:
        encoded = encoded._replace(boundaries=encoded.boundaries - network.boundary_threshold)
    if network.follow_ups and encoded.follow_up is not None:
        encoded = encoded._replace(follow_up=network.follow_ups.probabilities(encoded.follow_up))
    return _present(**encoded._asdict())


def _intents(network: Network, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
    decided = network.decide(network.intents(inputs["summary"], inputs["memory"]))
    outputs = dict(zip(("probabilities", "counts", "positions"), decided, strict=False))
    if network.follow_ups:
        last = inputs["memory"].div(2, rounding_mode="trunc")  # as `memory.last_intent` does
        outputs["kinship"] = network.follow_ups.kinship[last]
    return outputs


def _tags(network: Network, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
    emissions, relevance = network.tags(inputs["states"], inputs["chosen"], None)
    best, certainty = emissions.argmax(-1), emissions.softmax(-1).amax(-1)
    return _present(best=best, emissions=emissions, certainty=certainty, relevance=relevance)


STAGES: dict[str, TorchStage] = {"encoder": _encoder, "intents": _intents, "tags": _tags}


def torch_graphs(network: Network) -> Graphs:
    def wrapped(stage: TorchStage) -> Graph:
        @torch.no_grad()
        def run(arrays: Arrays) -> Arrays:
            device = network.temperature.device
            inputs = {name: torch.tensor(array, device=device) for name, array in arrays.items()}
            return {name: output.cpu().numpy() for name, output in stage(network, inputs).items()}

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
