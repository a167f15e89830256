"""Adapting the default gate to a training corpus."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from silstm.correction.corrector import Corrector, judge
from silstm.correction.gate import Gate, adaptation_inputs, digest
from silstm.lexicon.forms import hash_of, key_of
from silstm.lexicon.lexicon import Lexicon
from silstm.lexicon.thesaurus import Thesaurus

_M = 1.8
_LEAST_CORRECTIONS = 50  # distinct misspellings: fewer cannot improve on the default weights
_MOST_JUDGED = 2000  # heard values, for each slot
_ADAPTED_SIZES = range(200, 20_001)  # of a list: enough to measure, and quick to index many times
_FOLDS, _TAKEN_OUT = 10, 0.05
_TAKEN_OUT_WEIGHT = 0.4
_MOST_REWRITTEN = 0.04  # of the names taken out
_MOST_LENIENCE = 2.0  # in log odds: what may be added to the bias within that limit
_SPARSE, _LEAST_FOR_COVERAGE = 0.25, 200  # a share of the distinct values, and how many tell it

Meanings = dict[str, Counter[str]]  # for each heard key, how often it meant each key
Trial = list[tuple[list[float], bool]]  # each candidate's inputs, and whether it was meant


class _Trials(NamedTuple):
    heard: list[Trial]
    taken_out: list[Trial]


def _usual(heard: str, meant: Counter[str]) -> str:
    return max(meant, key=lambda key: (meant[key], key == heard), default=heard)


def _trial(thesaurus: Thesaurus, heard: str, meant: Counter[str], requests: Counter[str]) -> Trial:
    # The weights are for misspellings not seen before, so this one's own turns do not count.
    judged = judge(thesaurus, heard, Gate.default(), lambda key: requests[key] - meant[key], _M)
    usual = _usual(heard, meant)
    return [(adaptation_inputs(logit, near, row), near.key == usual) for logit, near, row in judged]


def _trials(
    thesaurus: Thesaurus, meanings: Meanings, requests: Counter[str], rng: random.Random
) -> _Trials:
    unlisted = [heard for heard in meanings if not thesaurus.named(heard)]
    unlisted = rng.sample(unlisted, min(len(unlisted), _MOST_JUDGED))
    trials = _Trials([_trial(thesaurus, key, meanings[key], requests) for key in unlisted], [])

    # A corpus that its lists cover well shows few valid unlisted names: take some out of the list.
    entries = rng.sample(list(thesaurus), thesaurus.size)
    size = int(_TAKEN_OUT * len(entries))
    for start in range(0, _FOLDS * size, size):
        rest = Thesaurus.of(entries[:start] + entries[start + size :])
        keys = (key_of(entry.value) for entry in entries[start : start + size])
        trials.taken_out.extend(
            _trial(rest, key, Counter(), requests) for key in keys if not rest.named(key)
        )
    return trials


def _adaptations(slots: dict[str, _Trials]) -> dict[str, list[float]]:
    """One logistic regression for all slots, then for each a bias that keeps its list safe."""
    rows = [
        (inputs, label, weight)
        for trials in slots.values()
        for group, weight in zip(trials, (1.0, _TAKEN_OUT_WEIGHT), strict=True)
        for trial in group
        for inputs, label in trial
    ]
    if not _LEAST_CORRECTIONS <= sum(label for _, label, _ in rows) < len(rows):
        return {}
    from sklearn.linear_model import LogisticRegression

    inputs, labels, row_weights = map(np.array, zip(*rows, strict=True))
    scale = inputs.std(0) + 0.1
    scale[:3] = 0.3  # the default's opinion and the requests are penalised least
    model = LogisticRegression(C=0.05, max_iter=1000).fit(inputs / scale, labels, row_weights)
    weights = (model.coef_[0] / scale).round(4)
    adaptations = {}
    for slot, trials in slots.items():
        best = [max((weights @ row for row, _ in t), default=-99.0) for t in trials.taken_out]
        safest = -np.quantile(best or [-99.0], 1 - _MOST_REWRITTEN, method="higher")
        bias = min(model.intercept_[0] + _MOST_LENIENCE, safest)
        adaptations[slot] = [*weights.tolist(), round(float(bias), 4)]
    return adaptations


def _remember(lexicon: Lexicon, gate: Gate, seen: dict[str, Meanings]) -> Gate:
    corrector = Corrector(lexicon, gate=gate)
    misspellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
    overruled: defaultdict[str, list[int]] = defaultdict(list)
    for slot, meanings in seen.items():
        for rank, (heard, meant) in enumerate(meanings.items()):
            usual = _usual(heard, meant)
            if usual == heard:
                # A value that was right as heard is remembered only if the gate would change it.
                if rank < _MOST_JUDGED and corrector.look_up(slot, heard).corrected:
                    misspellings[slot][digest(heard)] = digest(heard)
                continue
            misspellings[slot][digest(heard)] = digest(usual)
            is_listed = corrector.look_up(slot, heard, fuzzy=False).listed
            if is_listed and meant[usual] >= 2 * max(meant[heard], 1):
                overruled[slot].append(hash_of(heard))
    return replace(gate, misspellings=dict(misspellings), overruled=dict(overruled))


def fit_gate(
    lexicon: Lexicon,
    observations: Iterable[tuple[str, str, str]],
    seed: int = 0,
    *,
    keeps_unlisted: bool = True,
) -> Gate:
    """From each labelled slot's (name, heard text, value); the last two are equal if it was right.

    Slots that the data never corrects, and lists that it never met, keep the default weights.
    Without `keeps_unlisted`, the gate holds no hash of a value that no thesaurus lists.
    """
    seen: defaultdict[str, Meanings] = defaultdict(lambda: defaultdict(Counter))
    for slot, heard, value in observations:
        seen[slot][key_of(heard)][key_of(value)] += 1

    rng = random.Random(seed)
    trials, requests, signatures, sparse = {}, {}, {}, []
    for slot in lexicon.slots:
        thesaurus, meanings = lexicon.thesauri[slot], seen.get(slot, {})
        signature = sorted(max(thesaurus.parts, key=len).segment.index.signature)
        if all(meant.keys() == {heard} for heard, meant in meanings.items()):
            listed = sum(bool(thesaurus.named(heard)) for heard in meanings)
            if len(meanings) >= _LEAST_FOR_COVERAGE and listed < _SPARSE * len(meanings):
                sparse.append(slot)
                signatures[slot] = signature
            continue
        counts = Counter(key for meant in meanings.values() for key in meant.elements())
        requests[slot] = {digest(key): n for key, n in counts.items() if thesaurus.named(key)}
        signatures[slot] = signature
        if thesaurus.size in _ADAPTED_SIZES:
            trials[slot] = _trials(thesaurus, meanings, counts, rng)
    gate = replace(
        Gate.default(),
        adaptations=_adaptations(trials),
        signatures=signatures,
        requests=requests,
        sparse=sparse,
    )
    if not keeps_unlisted:
        for slot, meanings in seen.items():
            own = lexicon.thesauri.get(slot)
            seen[slot] = {
                heard: meant
                for heard, meant in meanings.items()
                if own and own.named(_usual(heard, meant))
            }
    return _remember(lexicon, gate, seen)
