from statistics import mean
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from silstm.formats import read_corpus
from silstm.training.calibration import _refusal_threshold, _temperature


@pytest.mark.parametrize("overconfidence", [0.5, 1, 3])
def test_the_temperature_undoes_overconfidence(overconfidence):
    torch.manual_seed(0)
    honest = torch.randn(4000, 5) * 2
    truth = torch.eye(5)[honest.softmax(1).multinomial(1)[:, 0]]
    network = SimpleNamespace(several=False, refuses=False, temperature=torch.ones(()))
    found = _temperature(network, honest * overconfidence, truth)
    assert float(found) == pytest.approx(overconfidence, rel=0.1)


def test_the_threshold_refuses_the_given_share_of_valid_turns():
    torch.manual_seed(0)
    valid = torch.randn(20_000) * 2 + 4
    refused = valid > _refusal_threshold(valid, 0.05, usual=10)
    assert float(refused.float().mean()) == pytest.approx(0.05, abs=0.015)


@pytest.mark.slow
def test_right_parses_of_new_turns_are_surer_than_wrong_ones(train, examples):
    schedule = "training.epochs=3", "training.small_data=500", "training.held_out=0.2"
    nlu, folder = train(examples / "smart_home.yml", *schedule)
    assert load_file(folder / "weights.safetensors")["temperature"] != 1
    right, wrong = [], []
    for example in read_corpus([examples / "smart_home_test.txt"]).examples:
        turn = nlu.parse(example.text)
        gold = example.intents[:1] or (None,), [(s.name, s.start, s.end) for s in example.spans]
        parsed = (turn.intent,), [(s.name, s.start, s.end) for s in turn.slots]
        (right if parsed == gold else wrong).append(turn.parse_confidence)
    assert mean(right) > mean(wrong or [0.5]) + 0.05
    assert mean(right + wrong) < len(right) / len(right + wrong) + 0.1  # never far too sure
