"""Parsing with a trained model, on ONNX Runtime. Nothing here knows which backend it runs."""

from silstm.runtime.dialog.session import Session
from silstm.runtime.pipeline import Pipeline, load

__all__ = ["Pipeline", "Session", "load"]
