"""A trained network as the runtime's three ONNX graphs."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from silstm.model.graphs import Array
from silstm.networks import Network
from silstm.training.export.quantize import fold_constants, quantise, quantise_pretrained
from silstm.training.export.stages import STAGES, TorchStage

_PER_TURN: tuple[str, ...] = ("summary", "memory", "chosen", "probabilities", "counts", "positions")
_PER_TURN += ("values", "follow_up", "kinship", "garbled")


class _Graph(nn.Module):
    def __init__(self, network: Network, stage: TorchStage, names: list[str]) -> None:
        super().__init__()
        self.network, self.stage, self.names = network, stage, names

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.stage(self.network, dict(zip(self.names, inputs, strict=True))).values())


@torch.no_grad()
def export(
    network: Network,
    folder: Path,
    samples: Sequence[dict[str, Array]],
    max_intents: int,
    int8: bool,
) -> None:
    """`samples` are encoder inputs of typical turns; int8 takes its scales from them."""
    network = network.cpu().eval()
    encoder = {name: torch.tensor(array) for name, array in samples[0].items()}
    summary, states, *_ = network.encode(encoder, None)
    zeros = torch.zeros(len(summary), dtype=torch.int64)
    inputs = {
        "encoder": encoder,
        "intents": {"summary": summary, "memory": zeros},
        "tags": {"states": states, "chosen": zeros[:, None].repeat(1, max_intents)},
    }
    for name, stage in STAGES.items():
        graph = _Graph(network, stage, list(inputs[name])).eval()
        arguments = tuple(inputs[name].values())
        outputs = list(stage(network, inputs[name]))
        path = folder / f"{name}.onnx"
        # The tracing exporter takes a fraction of a second where torch.export takes many.
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                graph,
                arguments,
                path,
                input_names=graph.names,
                output_names=outputs,
                dynamic_axes={key: _axes(key) for key in (*graph.names, *outputs)},
                opset_version=18,
                dynamo=False,
            )
        _tidy(path, inputs[name])
    fold_constants(folder / "intents.onnx")
    if int8 and "firsts" in encoder:
        quantise_pretrained(folder / "encoder.onnx")
    elif int8:
        quantise(folder / "encoder.onnx", samples)
    if max_intents == 1 and encoder.keys() == {"ids", "matches"} and not network.boundaries:
        _join(folder)


def _join(folder: Path) -> None:
    """The three graphs as one, with the likeliest intent passed from the second to the third.

    It saves a lone turn two calls, which only a narrow network is quick enough to feel.
    """
    models = {name: onnx.load(folder / f"{name}.onnx") for name in STAGES}
    if any(node.op_type == "Loop" for node in models["tags"].graph.node):
        return  # the step-by-step decoder: its loop refers to names that joining would change
    encoder, intents, tags = (
        onnx.compose.add_prefix_graph(
            model.graph, f"{name}/", rename_inputs=False, rename_outputs=False
        )
        for name, model in models.items()
    )
    choose = onnx.helper.make_node("ArgMax", ["probabilities"], ["chosen"], axis=1)
    graph = onnx.helper.make_graph(
        _without_round_trips([*encoder.node, *intents.node, choose, *tags.node]),
        "whole",
        [*encoder.input, *(given for given in intents.input if given.name == "memory")],
        [*encoder.output[2:], *intents.output, *tags.output[:3]],
        [*encoder.initializer, *intents.initializer, *tags.initializer],
    )
    model = models["encoder"]
    model.graph.CopyFrom(graph)
    onnx.save(model, folder / "whole.onnx")


def _without_round_trips(nodes: list[onnx.NodeProto]) -> list[onnx.NodeProto]:
    """The summary's parts need not be concatenated for the intent stage to split them again."""
    concat = next(node for node in nodes if "summary" in node.output)
    split = next((n for n in nodes if n.op_type == "Split" and "summary" in n.input), None)
    if split is None:
        return nodes
    sources = dict(zip(split.output, concat.input, strict=True))
    for node in nodes:
        node.input[:] = [sources.get(name, name) for name in node.input]
    return [node for node in nodes if node is not concat and node is not split]


def _axes(name: str) -> dict[int, str]:
    if name in _PER_TURN:
        return {0: "turns"}
    return {0: "turns", 2 if name == "relevance" else 1: "places" if name == "pieces" else "tokens"}


def _tidy(path: Path, inputs: dict[str, Tensor]) -> None:
    model = onnx.load(path)
    graph = model.graph
    # The tracer drops an input that a config leaves unread, but the runtime always feeds it.
    for name in sorted(inputs.keys() - {given.name for given in graph.input}):
        kind = onnx.helper.np_dtype_to_tensor_dtype(inputs[name].numpy().dtype)
        graph.input.append(
            onnx.helper.make_tensor_value_info(name, kind, [None] * inputs[name].dim())
        )
    # An LSTM starts from zeros by default, so the nodes that build them need not run.
    for node in graph.node:
        if node.op_type == "LSTM":
            del node.input[4:]
    needed = {output.name for output in graph.output}
    for node in reversed(list(graph.node)):
        if needed.isdisjoint(node.output) and not any(n.op_type == "Loop" for n in graph.node):
            graph.node.remove(node)
        else:
            needed.update(node.input)
    for node in graph.node:  # nor need it keep every step's state, where only the last is read
        if node.op_type == "LSTM" and node.output[0] not in needed:
            node.output[0] = ""
    onnx.save(model, path)
