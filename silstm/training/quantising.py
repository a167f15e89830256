"""int8 for the encoder. No scale depends on the batch, so neither does a turn's result."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import onnxruntime
from onnxruntime import quantization

from silstm.runtime.stages import Array


class _Samples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, samples: Sequence[dict[str, Array]]) -> None:
        self._samples = iter(samples)

    def get_next(self) -> dict[str, Array] | None:
        return next(self._samples, None)


def quantise(path: Path, samples: Sequence[dict[str, Array]]) -> None:
    folded = path.with_suffix(".folded")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(folded)
    options.log_severity_level = 3
    onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    with _quiet():
        quantization.quantize_static(
            folded,
            path,
            _Samples(samples),
            quant_format=quantization.QuantFormat.QOperator,
            op_types_to_quantize=["Conv", "Relu", "MatMul"],
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot overflow on processors without VNNI
            activation_type=quantization.QuantType.QUInt8,
        )
    folded.unlink()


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
