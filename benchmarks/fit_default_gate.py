"""Refit silstm/correction/gate.json: SILSTM_DATA=... python -m benchmarks.fit_default_gate

Run it after any change to the gate's inputs. It takes about two minutes on one core.
It reads only our own and openly licensed lists, so that the gate binds no model to a corpus.
"""

import random
from pathlib import Path

import numpy as np
import orjson
from sklearn.neural_network import MLPClassifier

import silstm.correction
from benchmarks.correction_data import (
    GIVEN,
    KINDS,
    NAME_KINDS,
    SURNAMES,
    historical_names,
    is_for_fitting,
    large_list,
    lists,
    mishear,
    modern_names,
)
from silstm.correction.evidence import INPUTS, features, neighbours
from silstm.files import bundled
from silstm.lexicon.forms import key_of
from silstm.lexicon.thesaurus import Thesaurus
from silstm.text.pinyin import tables
from silstm.types import Entry

# How many times a wrong rewrite outweighs a missed error, by kind of list.
CAUTION = {"titles": 1.0, "places": 2.0, "names": 9.0, "large": 3.0}


def rows_for(thesaurus, heard, meant, requests=None):
    """Each candidate's inputs, and whether it is the entry that was meant."""
    key = key_of(heard)
    if thesaurus.named(key):
        return
    found = neighbours(thesaurus, key, requests)
    if chosen := found.likely():
        for near, row in zip(chosen, features(thesaurus, found, chosen, 1.8), strict=True):
            yield row, near.key == key_of(meant)


def sibling(value, values, rng):
    """Another valid name: this one with a piece of another, as 南京西路 is to 南京东路."""
    size = rng.choice([1, 1, 2]) if len(value) > 3 else 1
    start = rng.randint(0, len(value) - size)
    ours = value[start : start + size]
    theirs = rng.choice(values)[: start + size][-size:]
    sounds = tables().sounds
    is_homophone = ours.translate(sounds) == theirs.translate(sounds)
    return value if is_homophone else value[:start] + theirs + value[start + size :]


def probe(values, probes, rng, likely="", kinds=KINDS, siblings=0.0):
    """Take some names out of a list as valid unlisted ones, and mishear as many that stay."""
    eligible = [value for value in values if is_for_fitting(value)]
    taken = dict.fromkeys(rng.sample(eligible, min(probes, len(eligible) // 2)))
    staying = [value for value in eligible if value not in taken]
    is_weighted = len(values) < 10_000 and rng.random() < 0.3
    weights = {v: rng.lognormvariate(0, 1.8) if is_weighted else None for v in values}
    thesaurus = Thesaurus.of([Entry(v, weight=weights[v]) for v in values if v not in taken])
    for value in taken:
        yield from rows_for(thesaurus, value, value)
    chances = [weights[value] or 1 for value in staying]
    for value in rng.choices(staying, chances, k=len(taken)) if taken else ():
        if rng.random() < siblings and len(value) < 9:
            valid = sibling(value, values, rng)
            yield from rows_for(thesaurus, valid, valid)
        (kind,) = rng.choices(list(kinds), list(kinds.values()))
        heard = mishear(value, kind, rng, likely if rng.random() < 0.3 else "")
        yield from rows_for(thesaurus, heard, value)


def samples(values, rng, **options):
    """Lists of each size: at random, and as runs of names that start or end alike."""
    orders = sorted(values), sorted(values, key=lambda value: value[::-1])
    for size, repeats in (6, 300), (30, 150), (300, 25), (2200, 10):
        for repeat in range(repeats if size < len(values) else 0):
            part = rng.sample(values, size)
            if repeat % 3 == 0 and size <= 300:
                start = rng.randrange(len(values) - 4 * size) if len(values) > 4 * size else 0
                alike = rng.choice(orders)[start : start + 4 * size]
                part = list(dict.fromkeys(rng.sample(alike, size // 2) + part[size // 2 :]))
            yield from probe(part, min(size // 3, 300), rng, **options)


def domains(rng):
    own, lexicons = lists(bundled("thesauri")), lists("lexicons")
    for name, repeats in ("song", 16), ("singer", 6):
        yield "titles", samples(own[name], rng, siblings=0.2)
        for _ in range(repeats):
            yield "titles", probe(own[name], len(own[name]) // 10, rng)
    words = [value for slot, values in own.items() if len(values) < 200 for value in values]
    yield "places", samples(list(dict.fromkeys(words)), rng, siblings=0.6)
    for name in "THUOCL_diming", "streets", "THUOCL_poem":
        yield "places", samples(lexicons[name], rng, siblings=0.6)
        yield "places", probe(lexicons[name], 3000, rng)
    people = {"kinds": NAME_KINDS, "siblings": 0.5}
    modern = people | {"likely": SURNAMES + GIVEN}
    historical = historical_names()
    yield "names", samples(historical, rng, **people)
    yield "names", samples(modern_names(30_000, rng), rng, **modern)
    for size in [2400] * 16 + [500] * 16:
        yield "names", probe(modern_names(size, rng), size // 6, rng, **modern)
        yield "names", probe(rng.sample(historical, size), size // 6, rng, **people)
    yield "large", probe(large_list(), 12_000, rng)


def generated_rows():
    return [(domain, *row) for domain, rows in domains(random.Random(0)) for row in rows]


def fit(rows):
    inputs = np.array([row for _, row, _ in rows], float)
    labels = np.array([label for _, _, label in rows])
    weights = np.array([1 if label else CAUTION[domain] for domain, _, label in rows])
    mean, spread = inputs.mean(0), inputs.std(0)
    model = MLPClassifier(
        (24,), alpha=0.03, batch_size=512, max_iter=60, learning_rate_init=0.003, random_state=0
    )
    model.fit((inputs - mean) / spread, labels, sample_weight=weights)
    hidden = model.coefs_[0] / spread[:, None]
    return {
        "hidden": np.vstack([hidden, model.intercepts_[0] - mean @ hidden]).round(4).tolist(),
        "output": np.append(model.coefs_[1], model.intercepts_[1]).round(4).tolist(),
        "inputs": INPUTS,
    }


if __name__ == "__main__":
    path = Path(silstm.correction.__file__).with_name("gate.json")
    path.write_bytes(orjson.dumps(fit(generated_rows()), option=orjson.OPT_APPEND_NEWLINE))
