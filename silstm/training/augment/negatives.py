"""Choosing the everyday phrases that surely belong to none of the data's intents."""

import random
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from silstm.model.features.vocabulary import character_rows
from silstm.model.features.word_features import word_features
from silstm.model.graphs import Array
from silstm.networks.small_encoder import WIDTH, SmallEncoder
from silstm.text.tokens import split_characters
from silstm.training.data.examples import TrainingExample
from silstm.training.speech import everyday_phrases

_MOST_COMPARED = 3000  # examples
_OUTLIER_SHARE = (
    0.05  # the share of the examples that may lie as far from their intent as a negative
)
_NEAREST = 0.42  # a similarity: a phrase this near to an example is never a negative


def unrelated_phrases(examples: Sequence[TrainingExample]) -> list[str]:
    """Those that lie further from every example than nearly any example does from its own intent.

    Similarity is the mean of two cosines: of character n-grams, and of the small encoder's states.
    """
    wordings = list({e.wording: e for e in examples if e.intents[0]}.values())
    chosen = random.Random(0).sample(wordings, min(len(wordings), _MOST_COMPARED))
    phrases = everyday_phrases()
    texts = [example.text for example in chosen] + phrases
    grams = TfidfVectorizer(analyzer="char", ngram_range=(1, 2)).fit_transform(texts)
    states = _mean_states(texts)
    states = normalize(states - states[len(chosen) :].mean(0))
    by_grams = sparse.csr_matrix(grams @ grams[: len(chosen)].T).toarray()
    similarity = (by_grams + states @ states[: len(chosen)].T) / 2  # [texts, examples]

    intents = np.array([example.intents[0] for example in chosen])
    are_kin = (intents[:, None] == intents) & ~np.eye(len(chosen), dtype=bool)
    to_own_intent = np.where(are_kin, similarity[: len(chosen)], 0).max(1, initial=0)
    bar = np.quantile(to_own_intent[are_kin.any(1)], _OUTLIER_SHARE) if are_kin.any() else _NEAREST
    is_far = similarity[len(chosen) :].max(1, initial=0) < min(bar, _NEAREST)
    return [phrase for phrase, far in zip(phrases, is_far, strict=True) if far]


@torch.no_grad()
def _mean_states(texts: Sequence[str]) -> Array:
    with torch.random.fork_rng([]):
        encoder = SmallEncoder(0, 0).eval()
    encoder.load_pretrained()
    turns = [split_characters(text).symbols for text in texts]
    by_length = defaultdict(list)
    for row, symbols in enumerate(turns):
        by_length[len(symbols)].append(row)
    by_length.pop(0, None)
    states = np.zeros((len(texts), WIDTH), np.float32)
    for length, rows in by_length.items():
        symbols = "".join(turns[row] + "\n" for row in rows)
        ids = character_rows(symbols)
        arrays = {"ids": ids, "words": word_features()(symbols, ids)}
        inputs = {
            name: torch.from_numpy(array).unflatten(0, (len(rows), -1))[:, :length]
            for name, array in arrays.items()
        }
        states[rows] = encoder(encoder.embed(inputs), None).mean(1).numpy()
    return states
