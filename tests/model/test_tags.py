from itertools import pairwise, product

import numpy as np
import pytest
import torch

from silstm.model import tags
from silstm.model.tags import TagDecoder, bio_transitions, to_spans, to_tags, viterbi
from silstm.networks.crf import ConstrainedCRF, LearnedCRF

SLOTS, TAGS = 2, 5


def emissions(seed, length):
    return np.random.default_rng(seed).normal(size=(6, length, TAGS)).astype(np.float32) * 2


def well_formed(length):
    return [path for path in product(range(TAGS), repeat=length) if to_spans(path) is not None]


def score(path, scores, transitions):
    edges = [-1, *path, -1]
    return scores[range(len(path)), path].sum() + transitions[edges[:-1], edges[1:]].sum()


def test_tags_and_spans_convert_both_ways():
    for path in well_formed(4):
        assert to_tags(to_spans(path), 4) == list(path)
    assert to_spans([1, 2, 1, 0, 3]) == [(0, 0, 2), (0, 2, 3), (1, 4, 5)]
    assert to_spans([1, 4]) is None


@pytest.mark.parametrize("length", [1, 2, 5])
@pytest.mark.parametrize("learned", [False, True])
def test_decoding_equals_brute_force(length, learned):
    scores = emissions(length, length)
    transitions = np.random.default_rng(0).normal(size=(TAGS + 1, TAGS + 1)) * learned
    decode = TagDecoder(SLOTS, transitions.tolist() if learned else None)
    best = [max(well_formed(length), key=lambda p: score(p, row, transitions)) for row in scores]
    assert decode(scores.argmax(-1), scores) == list(map(to_spans, best))


def penalty(path, in_word):
    spans = to_spans(path)
    edges = {edge for _, start, end in spans for edge in (start, end) if edge < len(path)}
    touching = sum(left[2] == right[1] for left, right in pairwise(spans))
    return tags._CUT_WORD * sum(in_word[edge] for edge in edges) + tags._TOUCHING * touching


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("learned", [False, True])
def test_the_word_and_touching_penalties_equal_brute_force(seed, learned):
    scores, rng, paths = emissions(seed, 5), np.random.default_rng(seed), well_formed(5)
    in_word = rng.random((len(scores), 5)) < 0.4
    in_word[:, 0] = False
    transitions = rng.normal(size=(TAGS + 1, TAGS + 1)) * learned
    decode = TagDecoder(SLOTS, transitions.tolist() if learned else None)
    best = [
        max(paths, key=lambda path: score(path, row, transitions) + penalty(path, inner))
        for row, inner in zip(scores, in_word, strict=True)
    ]
    found = decode(scores.argmax(-1), scores, in_word)
    assert found == list(map(to_spans, best))
    assert found != decode(scores.argmax(-1), scores)


def test_mending_the_broken_stretches_equals_viterbi_over_a_long_turn():
    scores = emissions(3, 300)
    scores[..., 0] += 2
    paths = viterbi(scores, bio_transitions(SLOTS)).tolist()
    assert paths != scores.argmax(-1).tolist()
    assert TagDecoder(SLOTS, None)(scores.argmax(-1), scores) == list(map(to_spans, paths))


@pytest.mark.parametrize("length", [1, 9])
def test_viterbi_equals_pytorch_crf(length):
    torch.manual_seed(0)
    loss, scores = LearnedCRF(TAGS), emissions(1, length)
    for parameter in loss.parameters():
        torch.nn.init.normal_(parameter)
    ours = viterbi(scores, np.array(loss.transitions()))
    assert ours.tolist() == loss.crf.decode(torch.from_numpy(scores))


def test_the_loop_free_crf_equals_pytorch_crf_with_the_same_constraints():
    oracle, transitions = LearnedCRF(TAGS), torch.from_numpy(bio_transitions(SLOTS))
    oracle.crf.load_state_dict(
        {
            "transitions": transitions[:-1, :-1],
            "start_transitions": transitions[-1, :-1],
            "end_transitions": transitions[:-1, -1],
        }
    )
    scores = torch.from_numpy(emissions(2, 12)).requires_grad_()
    gold = torch.tensor([to_tags([(0, 0, 3), (1, 4, 9)], 12)] * 6)
    mask = torch.arange(12) < torch.tensor([[1], [2], [5], [8], [12], [12]])
    losses = [loss(scores, gold, mask) for loss in (ConstrainedCRF(share=1), oracle)]
    torch.testing.assert_close(*losses, atol=1e-4, rtol=1e-4)
    gradients = [torch.autograd.grad(loss.sum(), scores)[0] for loss in losses]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
