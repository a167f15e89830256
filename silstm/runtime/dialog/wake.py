"""Wake words. They are blanked out before a turn is parsed, so that offsets hold."""

import re
from collections.abc import Iterable, Iterator
from reprlib import repr as brief

from silstm.errors import UsageError
from silstm.lexicon import Lexicon
from silstm.runtime.checks import bounded_texts, iterable
from silstm.text.pinyin import tables
from silstm.text.tokens import Tokens, split_characters
from silstm.types import MAX_TURN_CHARACTERS, Turn

MAX_WAKE_WORDS = 100
# Fewer syllables than this also occur inside ordinary words and names: 小度 sounds like 消毒.
_DISTINCTIVE = 4


class WakeWords:
    def __init__(self, words: Iterable[str]) -> None:
        self._words: list[tuple[str, re.Pattern[str]]] = []
        given = list(words) if isinstance(words, set | frozenset) else iterable(words, "wake_words")
        for word in bounded_texts(given, "wake_words", MAX_WAKE_WORDS):
            symbols = split_characters(word).symbols
            if not symbols:
                raise UsageError(f"the wake word {brief(word)} has no letter or character")
            # 小迪小迪 is 小迪 twice, and people also say it three times.
            unit = symbols[: (symbols * 2).index(symbols, 1)]
            repeated = f"(?:{re.escape(_sounds(unit))}){{{len(symbols) // len(unit)},}}"
            self._words.append((symbols, re.compile(repeated)))

    def blank(self, text: str, lexicon: Lexicon) -> str:
        """The text with spaces in place of its wake words, bar those that are parts of names."""
        if not self._words or len(text) > MAX_TURN_CHARACTERS:
            return text
        tokens = split_characters(text)
        found = sorted(self._find(text, tokens))
        names = [match[1:] for match in lexicon.matches(tokens.symbols)] if found else []
        characters = list(text)
        for first, last in found:
            if not any(_is_in_name(first, last, *name) for name in names):
                start, end = tokens.starts[first], tokens.ends[last - 1]
                characters[start:end] = " " * (end - start)
        return "".join(characters) if found else text

    def _find(self, text: str, tokens: Tokens) -> Iterator[tuple[int, int]]:
        sounds = _sounds(tokens.symbols)
        for word, pattern in self._words:
            for match in pattern.finditer(sounds):
                first, last = match.span()
                if last - first >= _DISTINCTIVE or _is_a_call(word, text, tokens, first, last):
                    yield first, last


def restore(turn: Turn, text: str) -> Turn:
    """Put the caller's text back into the parse of its blanked form."""
    turn.text = text
    for slot in turn.slots:
        slot.text = text[slot.start : slot.end]
    return turn


def _sounds(symbols: str) -> str:
    return symbols.translate(tables().sounds)


def _is_in_name(first: int, last: int, exact: bool, start: int, end: int) -> bool:
    """Inside a longer listed name, or itself a listed name past the start of the turn."""
    if (start, end) == (first, last):
        return bool(exact and first)
    return start <= first and last <= end


def _is_a_call(word: str, text: str, tokens: Tokens, first: int, last: int) -> bool:
    """Whether a short match calls the assistant, rather than being part of a word or a name."""
    heard = tokens.symbols[first:last]
    start, end = tokens.starts[first], tokens.ends[last - 1]
    pause_before = first == 0 or tokens.ends[first - 1] < start
    pause_after = last == len(tokens.symbols) or end < tokens.starts[last]
    if heard == word:
        return first == 0 or len(word) > 2 or (pause_before and pause_after) or text.isascii()
    misheard = sum(ours != theirs for ours, theirs in zip(word, heard, strict=False))
    return misheard == 1 and len(word) > 1 and (first == 0 or (pause_before and pause_after))
