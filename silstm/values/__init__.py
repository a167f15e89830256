"""Typed slots: what spoken numbers, digit strings, times and durations mean."""

from silstm.values.inference import infer_type
from silstm.values.resolution import resolve

__all__ = ["infer_type", "resolve"]
