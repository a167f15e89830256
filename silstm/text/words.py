"""Chinese words, from jieba."""

from functools import cache
from typing import Any


@cache
def segmenter() -> Any:
    """A private jieba tokenizer: the default one shares a cache file with every user, and logs."""
    import jieba

    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@cache
def dictionary() -> list[tuple[str, int, str]]:
    """jieba's own words, each with its frequency and part of speech."""
    import jieba

    with jieba.Tokenizer().get_dict_file() as file:
        rows = map(str.split, file.read().decode().splitlines())
        return [(word, int(count), part) for word, count, part in rows]
