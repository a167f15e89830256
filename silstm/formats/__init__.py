"""Users' files in and parses out. Every reader yields `silstm.types.Example`."""

from silstm.formats.reading import read_corpus, read_turns
from silstm.formats.spans.markup import markup
from silstm.formats.tools import read_tools
from silstm.formats.writers import Writer, marked_turn, writer

__all__ = ["Writer", "marked_turn", "markup", "read_corpus", "read_tools", "read_turns", "writer"]
