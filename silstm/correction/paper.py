"""The SI-LSTM paper's three similarities (section 4), and its scan of a whole thesaurus."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from rapidfuzz import process
from rapidfuzz.distance import LCSseq

from silstm.lexicon.forms import key_of, names_of
from silstm.lexicon.numbers import spoken_forms
from silstm.lexicon.segment import Segment
from silstm.lexicon.thesaurus import Thesaurus
from silstm.text.pinyin import tables
from silstm.types import Entry

_SYLLABLE = re.compile("[\ue000-\uf8ff]|[^\ue000-\uf8ff]+")


class Similarities(NamedTuple):
    congruent: float
    characters: float
    pinyin: float


def similarities(
    length: int, common: int, edits: int, syllables: int, syllable_edits: int, m: float
) -> Similarities:
    """Equations 14 to 18, from the heard value's lengths and its distances to an entry."""
    k = 2 if length <= 4 else length - int(0.4 * length) if length <= 7 else 6
    return Similarities(
        0.8 + 0.01 * common if common >= k else 0.0,
        1 - edits / length,
        1 - m * syllable_edits / syllables,
    )


def _prepared(name: str) -> tuple[str, list[str]]:
    """The characters with Chinese numerals, and the syllables with each foreign run as one."""
    characters = spoken_forms(key_of(name))[0]
    return characters, _SYLLABLE.findall(characters.translate(tables().syllables))


_Names = tuple[list[int], list[tuple[str, list[str]]], list[str]]
_names: WeakKeyDictionary[Segment, _Names] = WeakKeyDictionary()


def _names_in(segment: Segment) -> _Names:
    if segment not in _names:
        owners, prepared = [], []
        for number, entry in enumerate(segment.entries):
            for name in names_of(entry) if entry.fuzzy else ():
                owners.append(number)
                prepared.append(_prepared(name))
        _names[segment] = owners, prepared, ["".join(syllables) for _, syllables in prepared]
    return _names[segment]


def scan(thesaurus: Thesaurus, text: str, m: float) -> Iterator[tuple[list[float], Entry]]:
    """In the entries' order, the similarities, largest first, of all that could exceed 0."""
    from Levenshtein import distance

    characters, syllables = _prepared(text)
    for part in thesaurus.parts if characters else ():
        owners, prepared, sounds = _names_in(part.segment)
        sharing = process.extract_iter(
            "".join(syllables), sounds, scorer=LCSseq.similarity, score_cutoff=1
        )
        for _, _, row in sharing:
            if owners[row] in part.removed:
                continue
            their_characters, their_syllables = prepared[row]
            indels = distance(characters, their_characters, weights=(1, 1, 2))
            found = similarities(
                len(characters),
                (len(characters) + len(their_characters) - indels) // 2,
                distance(characters, their_characters),
                len(syllables),
                distance(syllables, their_syllables),
                m,
            )
            yield sorted(found, reverse=True), part.segment.entries[owners[row]]
