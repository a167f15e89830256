"""Normalising, tokens with their offsets, pinyin and numerals."""
