"""int8 for the encoder. No scale depends on the batch, so neither does a turn's result."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization

from silstm.model.graphs import Array

_LARGEST_WEIGHT = 63  # 7-bit weights cannot overflow on processors without VNNI


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, samples: Sequence[dict[str, Array]]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._samples, None)


def quantise_pretrained(path: Path) -> None:
    """A transformer's outliers defeat static scales, so each token gets a scale of its own.

    ONNX Runtime's dynamic int8 shares one scale across a batch, and its block-wise int8 rounds
    differently for different batch sizes. Integer products of per-token scales do neither.
    """
    model = onnx.load(path)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    constants: dict[str, Any] = {
        "one": np.float32(1),
        "middle": np.uint8(128),
        "step": np.float32(1 / 127),
    }
    constants |= {"tiny": np.float32(1e-8), "last": np.array([-1])}
    nodes: list[onnx.NodeProto] = []
    scaled: set[str] = set()

    def add(operator: str, inputs: list[str], output: str, **options: Any) -> str:
        nodes.append(onnx.helper.make_node(operator, inputs, [output], **options))
        return output

    for node in graph.node:
        if (
            node.op_type != "MatMul"
            or "pretrained" not in node.name
            or node.input[1] not in weights
        ):
            nodes.append(node)
            continue
        x, w = node.input
        if x not in scaled:
            scaled.add(x)
            peak = add("ReduceMax", [add("Abs", [x], f"{x}.size"), "last"], f"{x}.peak")
            add("Max", [add("Mul", [peak, "step"], f"{x}.step"), "tiny"], f"{x}.scale")
            add(
                "QuantizeLinear",
                [add("Div", [x, f"{x}.scale"], f"{x}.unit"), "one", "middle"],
                f"{x}.int8",
            )
        if w not in constants:
            matrix = onnx.numpy_helper.to_array(weights[w])
            scale = constants[f"{w}.scale"] = (
                np.maximum(np.abs(matrix).max(0), 1e-8) / _LARGEST_WEIGHT
            )
            constants[w] = np.round(matrix / scale).astype(np.int8)
        inputs = [f"{x}.int8", w, "one", f"{w}.scale", "middle"]
        product = add(
            "MatMulIntegerToFloat", inputs, f"{node.output[0]}.unit", domain="com.microsoft"
        )
        add("Mul", [product, f"{x}.scale"], node.output[0])
    tensors = [tensor for name, tensor in weights.items() if name not in constants]
    tensors += [onnx.numpy_helper.from_array(np.asarray(v), name) for name, v in constants.items()]
    graph = onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors)
    opsets = [*model.opset_import, onnx.helper.make_opsetid("com.microsoft", 1)]
    onnx.save(
        onnx.helper.make_model(graph, opset_imports=opsets, ir_version=model.ir_version), path
    )


def fold_constants(path: Path) -> None:
    """Tables that are sums of shared parts are then stored once, as their sums."""
    folded = path.with_suffix(".folded")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded)
    options.log_severity_level = 3
    onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    folded.replace(path)


def quantise(path: Path, samples: Sequence[dict[str, Array]]) -> None:
    fold_constants(path)
    nodes = onnx.load(path).graph.node
    hashing = [node.name for node in nodes if node.op_type == "Conv" and "ngrams" in node.name]
    with _quiet():
        quantization.quantize_static(
            path,
            path,
            _Samples(samples),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "Add", "Gather"],
            nodes_to_exclude=hashing,
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
        )


@contextmanager
def _quiet() -> Iterator[None]:
    """The quantiser gives advice on the root logger, and would set up a handler there to do so."""
    root, handler = logging.getLogger(), logging.NullHandler()
    before = root.manager.disable
    root.addHandler(handler)
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
        root.removeHandler(handler)
