"""The characters on which templates and turns are compared.

Latin words are spelt out, unlike in tokens, since a template may cut one: `light[s]`.
"""

import re

from silstm.text.normalise import name_key
from silstm.text.tokens import FIRST_WORD_SYMBOL, Tokens, split_characters

has_words = re.compile(f"[{chr(FIRST_WORD_SYMBOL)}-\U0010ffff]").search


def spell_tokens(text: str, tokens: Tokens) -> list[str]:
    return [
        name_key(text[start:end]) if ord(symbol) >= FIRST_WORD_SYMBOL else symbol
        for symbol, start, end in zip(tokens.symbols, tokens.starts, tokens.ends, strict=True)
    ]


def spell_out(text: str, tokens: Tokens) -> str:
    """Folded, with no spaces or punctuation."""
    return "".join(spell_tokens(text, tokens)) if has_words(tokens.symbols) else tokens.symbols


def spell(text: str, tokens: Tokens | None = None) -> str:
    """With 一 for every 1: tokens decide that by the next word, which a template may leave open."""
    return spell_out(text, tokens or split_characters(text)).replace("1", "一")


def is_chinese(language: str) -> bool:
    return not language or language.lower().startswith(("zh", "cmn", "yue"))
