"""What the small encoder reads beside each character: its jieba word, and its bigram."""

from contextlib import suppress
from functools import cache
from itertools import accumulate, chain
from zlib import crc32

import numpy as np
import orjson

from silstm.errors import DataError
from silstm.files import cache_folder, replacing
from silstm.model.graphs import Array
from silstm.text.words import dictionary, import_jieba

# The pretrained weights are tied to all of these numbers.
WORD_ROWS = 40_960
BIGRAM_ROWS = 24_571  # a prime, so that no two characters share all their bigrams' rows
PARTS_OF_SPEECH = (
    *("x", "n", "nr", "nrt", "nrfg", "ns", "nt", "nz", "v", "vn", "a", "ad", "an", "d", "m", "mq"),
    *("q", "r", "t", "s", "f", "p", "c", "u", "y", "e", "o", "i", "l", "j", "b", "z", "zg", "g"),
)
ROLE_ROWS = 4 * len(PARTS_OF_SPEECH)  # a part of speech, and one of four places in a word
_ALONE, _FIRST, _INNER, _LAST = range(4)
_VERB = PARTS_OF_SPEECH.index("v")
_BIGRAM_MIXER = 8209
_LEAST_COUNT = 4  # jieba's rarer words are half of its dictionary, and of its memory


class WordFeatures:
    def __init__(self) -> None:
        words, counts, parts = _word_table()
        self._parts = {word: part for word, part in zip(words, parts, strict=True) if part}
        self._segmenter = import_jieba().Tokenizer()
        self._segmenter.FREQ = dict(zip(words, counts, strict=True))
        self._segmenter.total, self._segmenter.initialized = sum(counts), True

    def __call__(self, symbols: str, characters: Array) -> Array:
        """[tokens, 3]: the rows of each token's word, of its role in it, and of its bigram.

        `characters` are the symbols' own rows, and a line break ends each turn.
        """
        rows: list[int] = []
        for word in self._segmenter.cut(symbols, HMM=False):
            row, role = crc32(word.encode()) % WORD_ROWS, 4 * self._parts.get(word, 0)
            if len(word) == 1:
                rows += (row, role + _ALONE, 0)
            else:
                inner = (row, role + _INNER, 0) * (len(word) - 2)
                rows += (row, role + _FIRST, 0, *inner, row, role + _LAST, 0)
        features = np.array(rows, np.int32).reshape(-1, 3)
        features[:-1, 2] = (characters[:-1] * _BIGRAM_MIXER + characters[1:]) % BIGRAM_ROWS
        return features

    def edges(self, text: str) -> set[int]:
        """The places where a word starts or ends."""
        return {0, *accumulate(map(len, self._segmenter.cut(text, HMM=False)))}

    def part_of_speech(self, word: str) -> str:
        """jieba's tag, or "x" for a word that it lacks."""
        return PARTS_OF_SPEECH[self._parts.get(word, 0)]

    def is_noun(self, word: str) -> bool:
        return self.part_of_speech(word).startswith("n")

    def verbs(self, text: str) -> list[int]:
        """The places where a verb starts."""
        words = self._segmenter.tokenize(text, HMM=False)
        return [start for word, start, _ in words if self._parts.get(word) == _VERB]


def continues_a_word(features: Array) -> Array:
    inner: Array = features[..., 1] % 4 >= _INNER
    return inner


@cache
def word_features() -> WordFeatures:
    return WordFeatures()


def _word_table() -> tuple[list[str], list[int], list[int]]:
    """Words, counts and parts of speech, cached. jieba wants each prefix too, with a count of 0."""
    path = cache_folder() / f"words-1-jieba-{import_jieba().__version__}.json"
    with suppress(OSError, ValueError):
        words, counts, parts = orjson.loads(path.read_bytes())
        return words, counts, parts
    numbers = {part: number for number, part in enumerate(PARTS_OF_SPEECH)}
    known = {
        word: (count, numbers.get(part, numbers.get(part[0], 0)))
        for word, count, part in dictionary()
        if count >= _LEAST_COUNT
    }
    prefixes = (word[:end] for word in known for end in range(1, len(word)))
    words = list(dict.fromkeys(chain(known, prefixes)))
    counts, parts = map(list, zip(*(known.get(word, (0, 0)) for word in words), strict=True))
    with suppress(DataError), replacing(path) as draft:
        draft.write_bytes(orjson.dumps([words, counts, parts]))
    return words, counts, parts
