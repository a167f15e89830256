"""Thesauri, finding their entries in a turn, and correcting slot values against them."""

from silstm.lexicon.corrector import Corrector, Lookup
from silstm.lexicon.gate import Gate, fit_gate
from silstm.lexicon.lexicon import Lexicon, Thesauri
from silstm.lexicon.thesauri import read_thesauri, write_thesauri

__all__ = [
    "Corrector",
    "Gate",
    "Lexicon",
    "Lookup",
    "Thesauri",
    "fit_gate",
    "read_thesauri",
    "write_thesauri",
]
