"""Thesauri, finding their entries in a turn, and correcting slot values against them."""

from silstm.lexicon.corrector import Corrector, Lookup
from silstm.lexicon.entries import Thesauri
from silstm.lexicon.fitting import fit_gate
from silstm.lexicon.folder import read_thesauri, write_thesauri
from silstm.lexicon.gate import Gate
from silstm.lexicon.lexicon import Lexicon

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
