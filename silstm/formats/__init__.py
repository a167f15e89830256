"""Users' files in and parses out. Every reader yields `silstm.types.Example`."""

from silstm.formats.inline import markup
from silstm.formats.reading import read_corpus

__all__ = ["markup", "read_corpus"]
