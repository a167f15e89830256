"""The characters on which templates and turns are compared.

Latin words are spelt out, unlike in tokens, since a template may cut one: `light[s]`.
"""

import re

from silstm.text.marks import meaningful_marks
from silstm.text.normalise import name_key
from silstm.text.tokens import FIRST_WORD_SYMBOL, Tokens, split_characters

_has_words = re.compile(f"[{chr(FIRST_WORD_SYMBOL)}-\U0010ffff]").search


def spell_tokens(text: str, tokens: Tokens) -> list[str]:
    """Folded, and each with any mark after it that has a meaning."""
    spelt = list(tokens.symbols)
    for word in range(len(spelt)) if _has_words(tokens.symbols) else ():
        if ord(spelt[word]) >= FIRST_WORD_SYMBOL:
            spelt[word] = name_key(text[tokens.starts[word] : tokens.ends[word]])
    for token, mark in meaningful_marks(text, tokens).items():
        spelt[token] += mark
    return spelt


def spell(text: str, tokens: Tokens | None = None) -> str:
    """With 一 for every 1: tokens decide that by the next word, which a template may leave open."""
    return "".join(spell_tokens(text, tokens or split_characters(text))).replace("1", "一")


def is_chinese(language: str) -> bool:
    return not language or language.lower().startswith(("zh", "cmn", "yue"))
