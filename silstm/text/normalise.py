"""Folding of width, case, accents and script. Turns and thesaurus entries both pass through it."""

import re
import unicodedata

from silstm.text.markers import blank_markers
from silstm.text.script import simplified_character, simplify

MARK = "\u0301"  # every combining mark folds to this one
_SYMBOLS = "+#&%@*°℃℉"  # the symbols that tell names and values apart, as in C++ and 30%
_JOINERS = ".:-'"  # kept only inside a number or a word
_VARIANTS = {"著": "着", "妳": "你", "’": "'", "−": "-"}

WORD = f"[a-z](?:[a-z{MARK}]|'(?=[a-z]))*"
NUMBER_SIGN = r"(?<=[0-9])[.:](?=[0-9])|(?<![0-9a-z])-(?=[0-9])"
_NOT_IN_KEY = re.compile(f"(?!{NUMBER_SIGN})[ .:'{MARK}-]")
_HALF_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code).isalnum()}
_WRITTEN = _HALF_WIDTH | {ord("▁"): ord(" ")}  # SentencePiece writes a space as ▁
_PAUSE = r"[\s,，。、…!！?？]+"
_GAP = re.compile(f"(?<=[\u3400-\u9fff]){_PAUSE}|{_PAUSE}(?=[\u3400-\u9fff])")


def _fold_character(character: str) -> str:
    if "\u4e00" <= character <= "\u9fff":  # nearly every character, and none of them decomposes
        return simplified_character(_VARIANTS.get(character, character))
    if unicodedata.category(character).startswith("M"):
        return MARK if unicodedata.combining(character) else " "
    parts = unicodedata.normalize("NFKD", character).lower()
    if all(unicodedata.combining(part) for part in parts[1:]):
        character = parts[0]
    character = _VARIANTS.get(character, character)
    if character in _SYMBOLS or character in _JOINERS:
        return character
    if not character.isalnum():
        return " "
    return simplified_character(character) if character >= "\u3400" else character


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = _fold_character(chr(code))
        return folded


_FOLDS = _Folds()


def fold(text: str) -> str:
    """Fold one character to one character, so that offsets hold. Punctuation becomes a space."""
    return text.translate(_FOLDS)


def name_key(name: str) -> str:
    """The form in which two spellings of one name are equal: folded, with no spaces."""
    folded = name.translate(_FOLDS)
    return folded if folded.isalnum() else _NOT_IN_KEY.sub("", folded)


def match_key(text: str) -> str:
    """The `name_key` of what was said in a turn: its markers and captions do not count."""
    return name_key(text if text.isalnum() else blank_markers(text))


def tidy(text: str, *, keep_script: bool = False) -> str:
    """A slot's text as a value: half width, simplified, with no pauses between characters."""
    if text.isascii():
        return text
    tidied = _GAP.sub("", unicodedata.normalize("NFC", text.translate(_WRITTEN)))
    return tidied if keep_script else simplify(tidied)
