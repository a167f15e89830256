"""Parsing with a trained model, on ONNX Runtime. Nothing here knows which backend it runs."""

from silstm.runtime.pipeline import Pipeline, load
from silstm.runtime.session import Session

__all__ = ["Pipeline", "Session", "load"]
