"""Thesauri, and finding their entries in a turn."""

from silstm.lexicon.entries import Thesauri
from silstm.lexicon.folder import read_thesauri, write_thesauri
from silstm.lexicon.lexicon import Lexicon

__all__ = ["Lexicon", "Thesauri", "read_thesauri", "write_thesauri"]
