"""Correcting slot values against thesauri."""

from silstm.correction.corrector import Corrector, Lookup
from silstm.correction.gate import Gate

__all__ = ["Corrector", "Gate", "Lookup"]
