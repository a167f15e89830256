"""Users' files in and parses out. Every reader yields `silstm.types.Example`."""

from silstm.formats.inline import markup
from silstm.formats.reading import read_corpus, read_turns
from silstm.formats.writers import Writer, writer

__all__ = ["Writer", "markup", "read_corpus", "read_turns", "writer"]
