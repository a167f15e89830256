import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from silstm.config import AugmentConfig, changed, load_config
from silstm.training.augment.sampler import GENERATORS, VARIATIONS, Sampler

NAMES = [*VARIATIONS, *GENERATORS]


def check_labels(turn, spec, values):
    """`values` are what the data's own spans hold, which may be corrections of their text."""
    assert turn.text
    edges = [0, *(edge for span in turn.spans for edge in (span.start, span.end)), len(turn.text)]
    assert edges == sorted(edges), turn
    for span in turn.spans:
        assert span.start < span.end, turn
        assert span.value == turn.heard(span) or (turn.heard(span), span.value) in values, turn
    parts = turn.parts or [(0, len(turn.text))]
    assert len(parts) == len(turn.intents), turn
    assert list(parts) == list(pairwise([0, *(end for _, end in parts[:-1]), len(turn.text)])), turn
    for span in turn.spans:
        (owner,) = [i for i, (a, b) in zip(turn.intents, parts, strict=True) if a < span.end <= b]
        assert span.name in spec.allowed[owner], turn


def values_of(training_set):
    return {(e.heard(span), span.value) for e in training_set.examples for span in e.spans}


@pytest.fixture(scope="module")
def everything(training_set):
    config = changed(training_set.config, augment=dict.fromkeys(NAMES, 0.5))
    return Sampler(replace(training_set, config=config))


def test_each_augmenter_has_a_key_in_the_config():
    assert set(NAMES) < set(AugmentConfig.model_fields)


@pytest.mark.parametrize("name", [name for name in NAMES if name != "stray_words"])
def test_spans_stay_inside_the_text_and_on_their_values(training_set, outputs, name):
    made = outputs(name, training_set)
    assert {turn.text for turn in made} - {turn.text for turn in training_set.examples}
    for turn in made:
        check_labels(turn, training_set.spec, values_of(training_set))


@settings(max_examples=25)
@given(st.integers())
def test_they_stay_so_when_all_the_augmenters_work_together(training_set, everything, seed):
    values = values_of(training_set)
    for turn in everything.epoch(random.Random(seed)):
        check_labels(turn, training_set.spec, values)


@settings(max_examples=25)
@given(st.integers())
def test_no_augmenter_gives_a_users_turn_another_label(training_set, everything, seed):
    labels = {example.text: example.intents for example in training_set.examples}
    for turn in everything.epoch(random.Random(seed)):
        assert turn.expect or labels.get(turn.text, turn.intents) == turn.intents, turn


def test_the_seed_decides_an_epoch(everything):
    one, same, other = (everything.epoch(random.Random(seed)) for seed in (1, 1, 2))
    assert one == same != other


@pytest.mark.parametrize("name", ["paper", "dgm-paper"])
def test_the_published_configs_train_on_the_datas_own_turns(training_set, name):
    epoch = Sampler(replace(training_set, config=load_config(name))).epoch(random.Random(0))
    assert {turn._replace(memory=None) for turn in epoch} == set(training_set.examples)


def test_an_intent_that_would_drown_the_others_is_undersampled(training_set_of, labelled):
    turns = {f"rare{n}": [f"功能{n}"] for n in range(99)} | {"go": [f"去{n}号" for n in range(900)]}
    data = training_set_of(labelled(turns), "augment.undersample=1", config="dgm-paper")
    counts = Counter(turn.intents for turn in Sampler(data).epoch(random.Random(0)))
    assert counts.pop((data.spec.numbers["go"],)) == pytest.approx((900 * 10) ** 0.5, rel=0.3)
    assert list(counts.values()) == [1] * 99
