"""Thesaurus files' indexes, kept on disk under a hash of each file's content."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import orjson

from silstm.errors import DataError
from silstm.files import cache_folder, is_ours, named_encoding, read_bytes, replacing
from silstm.lexicon import storage
from silstm.lexicon.folder import announce
from silstm.lexicon.segment import Segment, build_sections
from silstm.lexicon.table import parse_thesaurus
from silstm.text.pinyin import tables

_FORMAT = 7  # goes up when reading, folding or indexing changes
_MOST_BYTES = 2 << 30


def _make_room(folder: Path) -> None:
    """Every edit of a catalogue leaves an index behind: drop those unused for longest."""
    room = _MOST_BYTES
    for path in sorted(folder.glob("*.index"), key=lambda path: -path.stat().st_mtime):
        room -= path.stat().st_size
        if room < 0:
            path.unlink()


def load_segment(path: Path) -> Segment:
    raw = read_bytes(path)
    reading = (_FORMAT, path.name, is_ours(path), named_encoding(), tables().checksum)
    digest = sha256(repr(reading).encode() + raw)
    cached = cache_folder() / "thesauri" / f"{digest.hexdigest()[:32]}.index"
    sections = storage.load(cached)
    if sections is None:
        entries, notices = parse_thesaurus(raw, path)
        sections = build_sections(entries) | {"notices": orjson.dumps(notices)}
        with suppress(OSError):
            _make_room(cached.parent)
        with suppress(DataError, OSError), replacing(cached) as draft:
            draft.touch(0o600)  # a thesaurus may be private
            storage.save(sections, draft)
        sections = storage.load(cached) or sections
    with suppress(OSError):
        os.utime(cached)
    announce(path, orjson.loads(sections["notices"]))
    return Segment.stored(sections)
