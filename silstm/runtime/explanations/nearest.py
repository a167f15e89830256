"""The labelled examples that are most like a turn, by TF-IDF over tokens and their pairs."""

from collections import Counter
from collections.abc import Iterable
from heapq import nlargest
from math import hypot, log
from random import Random

from silstm.errors import UsageError
from silstm.files import StrPath
from silstm.formats import markup, read_corpus
from silstm.runtime.explanations.results import NearExample
from silstm.text.tokens import split_characters
from silstm.types import Example

_SHOWN = 5
_SAMPLES = 5000  # sentences drawn from template files


def _examples(data: StrPath | Iterable[StrPath]) -> list[Example]:
    """Each labelled text once."""
    corpus = read_corpus(data)
    examples = [example for example in corpus.examples if example.intents is not None]
    if corpus.templates:
        from silstm.templates import Templates

        templates, rng = Templates.read(corpus.templates), Random(0)
        examples += [templates.sample(rng) for _ in range(_SAMPLES)]
    if not examples:
        raise UsageError("the data has no labelled turn; give the files that the model learnt from")
    return list({(each.text, each.intents): each for each in reversed(examples)}.values())[::-1]


def _ngrams(text: str) -> set[str]:
    symbols = split_characters(text).symbols
    return {*symbols, *(symbols[start : start + 2] for start in range(len(symbols) - 1))}


def nearest_examples(text: str, data: StrPath | Iterable[StrPath]) -> list[NearExample]:
    examples, asked = _examples(data), _ngrams(text)
    counts = Counter(ngram for example in examples for ngram in _ngrams(example.text))

    def length(ngrams: set[str]) -> float:
        return hypot(*sorted(1 + log((1 + len(examples)) / (1 + counts[n])) for n in ngrams))

    def cosine(example: Example) -> float:
        own = _ngrams(example.text)
        return length(own & asked) ** 2 / (length(own) * asked_length) if own & asked else 0.0

    asked_length = length(asked)
    best = nlargest(_SHOWN, ((cosine(each), each) for each in examples), key=lambda pair: pair[0])
    return [
        NearExample(
            each.text,
            each.intents or (),
            markup(each.text, each.spans, each.parts),
            round(similarity, 4),
            each.path,
            each.line,
        )
        for similarity, each in best
        if similarity
    ]
