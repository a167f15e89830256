"""A feature that is off has no say in any answer, the n-gram vote's included."""

import random

import pytest
import torch

from silstm.config import FeaturesConfig
from silstm.model.features.vocabulary import character_rows
from silstm.networks import build_network
from silstm.training.data.dataset import build_dataset
from silstm.training.initialize import Start

LISTS = {"song": ["青花瓷", "消愁"], "destination": ["玄武湖", "苏州博物馆"]}


@pytest.fixture
def prepared(training_set_of, examples):
    def prepare(config, *changes, thesauri=LISTS):
        data = examples / "labelled.txt"
        training_set = training_set_of(data, *changes, config=config, thesauri=thesauri)
        torch.manual_seed(0)
        network = build_network(training_set.config, training_set.spec).eval()
        return network, build_dataset(training_set, [training_set.lexicon], None, None)

    return prepare


def test_every_switch_has_a_test_here():
    assert set(FeaturesConfig.model_fields) == {
        *("memory", "thesauri", "seen_values", "spelling", "word2vec", "jieba", "tokens"),
        "letters",
    }


@pytest.mark.parametrize("on", [True, False])
@pytest.mark.parametrize(("switch", "read"), [("memory", "memory"), ("thesauri", "matches")])
@pytest.mark.parametrize("config", ["default", "tiny", "dgm"])
@torch.no_grad()
def test_memory_and_thesauri(prepared, config, switch, read, on):
    network, dataset = prepared(config, f"features.{switch}={on}", "augment.out_of_scope=0")
    for parameter in network.parameters():  # some start at zero, and would hide a fault
        parameter += torch.randn_like(parameter) * 0.02
    Start().fit_vote(network, dataset, 0)
    assert network.ngrams is None or network.ngrams.grams.any()
    batch = dataset.batcher.batches(dataset.data.examples[:12], 12, random.Random(0))[0]

    def answers(batch):
        encoded = network.encode(batch, batch["mask"])
        logits = network.intents(encoded.summary, batch["memory"]).logits
        return torch.cat([logits.flatten(), encoded.states.flatten()])

    assert torch.equal(answers(batch), answers(batch | {read: batch[read] ^ 1})) != on


@pytest.mark.slow
def test_memorised_labels_read_no_memory_either(train, examples):
    nlu, _ = train(examples / "labelled.txt", "features.memory=false", config="tiny")
    dialogs = nlu.parse_sessions([["再切一首吧", "取消"], ["快挂了吧", "取消"], ["取消"]])
    assert len({(turns[-1].intent, round(turns[-1].confidence, 4)) for turns in dialogs}) == 1


@pytest.mark.parametrize("on", [True, False])
def test_seen_values(prepared, on):
    _, dataset = prepared("default", f"features.seen_values={on}", thesauri={})
    featurise, text = dataset.featuriser, "放周杰伦"
    inputs = featurise([text], [featurise.split(text)], dataset.data.lexicon, None)
    assert inputs["matches"].any() == on


@pytest.mark.parametrize("on", [True, False])
@torch.no_grad()
def test_spelling(prepared, on):
    embedding = prepared("tiny", f"features.spelling={on}")[0].encoder.embedding
    embedding.table.weight.zero_()  # what remains is a character's sound
    assert embedding({"ids": torch.from_numpy(character_rows("舟"))}).any() == on


@pytest.mark.parametrize("on", [True, False])
def test_word2vec(prepared, on):
    network, dataset = prepared("tiny", f"features.word2vec={on}")
    table = network.encoder.embedding.table.weight
    before = table.clone()
    Start().initialise(network, dataset.data, 0)
    assert torch.equal(table, before) != on


@pytest.mark.parametrize(
    ("change", "shape"),
    [("jieba=false", (1, 4)), ("jieba=true", (1, 4, 3)), ("tokens=words", (1, 2))],
)
def test_jieba_and_tokens(prepared, change, shape):
    _, dataset = prepared("tiny", f"features.{change}")
    featurise, text = dataset.featuriser, "打开 空调"
    inputs = featurise([text], [featurise.split(text)], dataset.data.lexicon, None)
    assert inputs.keys() == {"ids", "matches"}
    assert inputs["ids"].shape[: 2 if "words" in change else None] == shape


@pytest.mark.parametrize("filters", [8, 0])
@torch.no_grad()
def test_letters(prepared, filters):
    network, dataset = prepared("dgm", "features.tokens=words", f"features.letters={filters}")
    embedding, featurise = network.encoder.embedding, dataset.featuriser
    embedding.table.weight.zero_()  # what remains is a word's letters
    ids = featurise(["abba"], [featurise.split("abba")], dataset.data.lexicon, None)["ids"]
    assert embedding({"ids": torch.from_numpy(ids)}).any() == bool(filters)
