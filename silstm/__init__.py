"""Chinese task-oriented dialog understanding: intents and corrected slots, turn by turn."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from silstm.errors import ConfigError, DataError, LimitError, ModelError, SilstmError, UsageError
from silstm.types import Candidate, Entry, Intent, Relevance, Resolved, Slot, Turn

if TYPE_CHECKING:
    from silstm.correction import Corrector
    from silstm.evaluation import evaluate
    from silstm.files import text_encoding
    from silstm.runtime import Pipeline, Session, load
    from silstm.training import cross_validate, train
    from silstm.values import resolve

# ONNX Runtime's own builds report usage to Microsoft unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# These load on first use, so that a program pays only for the parts that it calls.
_HOMES = {
    "Corrector": "correction",
    "Pipeline": "runtime",
    "Session": "runtime",
    "cross_validate": "training",
    "evaluate": "evaluation",
    "load": "runtime",
    "resolve": "values",
    "text_encoding": "files",
    "train": "training",
}

__all__ = [
    "Candidate",
    "ConfigError",
    "Corrector",
    "DataError",
    "Entry",
    "Intent",
    "LimitError",
    "ModelError",
    "Pipeline",
    "Relevance",
    "Resolved",
    "Session",
    "SilstmError",
    "Slot",
    "Turn",
    "UsageError",
    "cross_validate",
    "evaluate",
    "load",
    "resolve",
    "text_encoding",
    "train",
]


def __getattr__(name: str) -> Any:
    if name == "__version__":
        from importlib.metadata import version

        return version("silstm")
    if name not in _HOMES:
        raise AttributeError(f"module 'silstm' has no attribute {name!r}")
    found = globals()[name] = getattr(import_module(f"silstm.{_HOMES[name]}"), name)
    return found
