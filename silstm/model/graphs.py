"""The three graphs of every network, and their ONNX Runtime form.

encoder  ids, matches (, words…)  → summary [turns, size], states (, boundaries, values, follow_up)
intents  summary, memory [turns]  → probabilities [turns, intents] (, counts, positions, kinship)
tags     states, chosen           → best [turns, tokens], emissions, certainty (, relevance)

Format 1 has no `certainty`. A narrow model with one intent a turn also has the three joined,
which saves a lone turn two calls:

whole    ids, matches, memory     → all of those but the summary and the states

The turns of one call have the same number of tokens, so no graph needs padding.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from silstm.errors import UsageError

Array = NDArray[Any]
Arrays = dict[str, Array]
Graph = Callable[[Arrays], Arrays]


class Graphs(NamedTuple):
    encoder: Graph
    intents: Graph
    tags: Graph
    whole: Graph | None = None


def open_graphs(folder: Path, device: str = "cpu", threads: int = 1) -> Graphs:
    """`threads` are the encoder's."""
    import onnxruntime

    if device not in ("auto", "cpu", "cuda"):
        raise UsageError(f"unknown device {device!r}; use cpu, cuda or auto")
    no_cuda = UsageError(
        "CUDA is not available to ONNX Runtime: on a machine with an NVIDIA GPU, install "
        "onnxruntime-gpu in place of onnxruntime; otherwise use the device cpu"
    )
    cuda = device != "cpu" and "CUDAExecutionProvider" in onnxruntime.get_available_providers()

    def graph(name: str) -> Graph:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads if name == "encoder" else 1
        # Between calls, the threads leave the cores to the application.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.enable_mem_pattern = name == "whole"  # the others meet too many shapes to plan for
        options.log_severity_level = 3
        options.add_session_config_entry("session.disable_quant_qdq", "1")  # int8 softmax is slow
        # The intent head runs once a wave of turns, too small a job to send to a GPU.
        on_gpu = cuda and name != "intents"
        # TF32 would make a turn's scores depend on the size of its batch.
        providers = [("CUDAExecutionProvider", {"use_tf32": 0})] * on_gpu + ["CPUExecutionProvider"]
        session = onnxruntime.InferenceSession(folder / f"{name}.onnx", options, providers)
        if device == "cuda" and name == "encoder" and len(session.get_providers()) == 1:
            raise no_cuda
        names = [output.name for output in session.get_outputs()]
        return lambda inputs: dict(zip(names, session.run(names, inputs), strict=True))

    whole = graph("whole") if (folder / "whole.onnx").exists() and not cuda else None
    return Graphs(graph("encoder"), graph("intents"), graph("tags"), whole)
