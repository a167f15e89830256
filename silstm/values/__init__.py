"""Typed slots: what spoken numbers, digit strings, times and durations mean."""

from silstm.values.finding import find_numbers, find_values
from silstm.values.inference import infer_type
from silstm.values.resolution import resolve

__all__ = ["find_numbers", "find_values", "infer_type", "resolve"]
