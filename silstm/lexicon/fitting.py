"""Adapting the default gate to a training corpus."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from silstm.lexicon.corrector import Corrector, judge
from silstm.lexicon.forms import key_of
from silstm.lexicon.gate import Gate, adaptation_inputs, digest
from silstm.lexicon.lexicon import Lexicon
from silstm.lexicon.thesaurus import Thesaurus

_M = 1.8
_LEAST_CORRECTIONS = 20
_MOST_JUDGED = 2000  # heard values, for each slot
_LARGEST_SAMPLE = 10_000
_TAKEN_OUT = 0.2
_TAKEN_OUT_WEIGHT = 0.15

Meanings = dict[str, Counter[str]]  # for each heard key, how often it meant each key
Row = tuple[list[float], bool, float]  # inputs, label and weight


def _rows(
    thesaurus: Thesaurus, heard: str, meant: Counter[str], requests: Counter[str], weight: float
) -> Iterator[Row]:
    # The weights are for misspellings not seen before, so this one's own turns do not count.
    for logit, near in judge(
        thesaurus, heard, Gate.default(), lambda key: requests[key] - meant[key], _M
    ):
        if near.requests:
            yield adaptation_inputs(logit, near), near.key == _usual(heard, meant), weight


def _usual(heard: str, meant: Counter[str]) -> str:
    return max(meant, key=lambda key: (meant[key], key == heard), default=heard)


def _slot_rows(
    thesaurus: Thesaurus, meanings: Meanings, requests: Counter[str], rng: random.Random
) -> Iterator[Row]:
    unlisted = [heard for heard in meanings if not thesaurus.named(heard)]
    for heard in rng.sample(unlisted, min(len(unlisted), _MOST_JUDGED)):
        yield from _rows(thesaurus, heard, meanings[heard], requests, 1.0)

    # A corpus that its lists cover well shows few valid unlisted names: take some out of the list.
    entries = rng.sample(list(thesaurus), min(thesaurus.size, _LARGEST_SAMPLE))
    cut = int(_TAKEN_OUT * len(entries))
    rest = Thesaurus.of(entries[cut:])
    for key in (key_of(entry.value) for entry in entries[:cut]):
        if not rest.named(key):
            yield from _rows(rest, key, Counter(), requests, _TAKEN_OUT_WEIGHT)


def fit_gate(lexicon: Lexicon, observations: Iterable[tuple[str, str, str]], seed: int = 0) -> Gate:
    """From each labelled slot's (name, heard text, value); the last two are equal if it was right.

    Only entries that the data asked for are reweighed, so other lists keep the default's caution.
    """
    seen: defaultdict[str, Meanings] = defaultdict(lambda: defaultdict(Counter))
    for slot, heard, value in observations:
        seen[slot][key_of(heard)][key_of(value)] += 1

    rng = random.Random(seed)
    rows: list[Row] = []
    requests: dict[str, dict[str, int]] = {}
    for slot in lexicon.slots:
        thesaurus, meanings = lexicon.thesauri[slot], seen.get(slot, {})
        if all(
            meant.keys() == {heard} or thesaurus.named(heard) for heard, meant in meanings.items()
        ):
            continue
        counts = Counter(key for meant in meanings.values() for key in meant.elements())
        requests[slot] = {
            digest(key): count for key, count in counts.items() if thesaurus.named(key)
        }
        rows += _slot_rows(thesaurus, meanings, counts, rng)

    gate = Gate.default()
    corrections = sum(label for _, label, _ in rows)
    if _LEAST_CORRECTIONS <= corrections < len(rows):
        from sklearn.linear_model import LogisticRegression

        inputs, labels, weights = map(np.array, zip(*rows, strict=True))
        model = LogisticRegression(fit_intercept=False).fit(inputs, labels, weights)
        gate = replace(gate, adaptation=model.coef_[0].round(4).tolist(), requests=requests)

    # A value that was right as heard is remembered only if the gate would have changed it.
    corrector, remembered = Corrector(lexicon, gate=gate), defaultdict[str, dict[str, str]](dict)
    for slot, meanings in seen.items():
        for rank, (heard, meant) in enumerate(meanings.items()):
            usual = _usual(heard, meant)
            if usual != heard or (rank < _MOST_JUDGED and corrector.look_up(slot, heard).corrected):
                remembered[slot][digest(heard)] = digest(usual)
    return replace(gate, misspellings=dict(remembered))
