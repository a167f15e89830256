"""The form of a slot's text that the readers in this package take."""

import re
import unicodedata

from silstm.text import numerals
from silstm.text.normalise import fold

NUMERALS = f"0-9{numerals.NUMERALS}"  # the inside of a character class
INTEGER = f"[{NUMERALS}]+"

_OPENERS = " ,、。!?…\"'“‘「『("
_CLOSERS = " ,、。!?…\"'”’」』).;~"
_VARIANTS = {"…": "…", "○": "零", "–": "-", "—": "-", "∶": ":", "锺": "钟"}
# A gap between digits may part two numbers, as may a comma between any numerals: those stay.
_IDLE_GAP = re.compile(f"(?<![0-9]) | (?![0-9])|(?<![{NUMERALS}]),|,(?![{NUMERALS}])")


class _Characters(dict[int, str]):
    def __missing__(self, code: int) -> str:
        character = chr(code)
        folded = fold(character)
        if unicodedata.category(character) in ("Cf", "Mn"):
            folded = ""
        elif unicodedata.category(character) == "No":
            folded = character  # 10² is not 102
        elif folded == " " and character not in _VARIANTS:
            # Folding blanks punctuation, but 3/4 and 3~4 differ.
            folded = unicodedata.normalize("NFKC", character)
        self[code] = _VARIANTS.get(character, _VARIANTS.get(folded, folded))
        return self[code]


_CHARACTERS = _Characters()


def clean(text: str) -> str:
    """Fold width, case and script, and drop the spaces and marks that cannot change the value."""
    text = text.translate(_CHARACTERS)
    if text.isalnum():
        return text
    return _IDLE_GAP.sub("", " ".join(text.split()).lstrip(_OPENERS).rstrip(_CLOSERS))
