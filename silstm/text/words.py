"""Chinese words, from jieba."""

import warnings
from functools import cache
from typing import Any


def import_jieba() -> Any:
    """Its import warns of its own old syntax and of pkg_resources, which no user can mend."""
    with warnings.catch_warnings(action="ignore"):
        import jieba
    return jieba


@cache
def segmenter() -> Any:
    """A private jieba tokenizer: the default one shares a cache file with every user, and logs."""
    tokenizer = import_jieba().Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@cache
def dictionary() -> list[tuple[str, int, str]]:
    """jieba's own words, each with its frequency and part of speech."""
    with import_jieba().Tokenizer().get_dict_file() as file:
        rows = map(str.split, file.read().decode().splitlines())
        return [(word, int(count), part) for word, count, part in rows]
