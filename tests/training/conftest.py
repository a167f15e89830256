from pathlib import Path
from typing import NamedTuple

import pytest
import torch

import silstm
from silstm.config import load_config
from silstm.formats import read_corpus
from silstm.lexicon import Lexicon
from silstm.training import speech
from silstm.training.augment import negatives
from silstm.training.augment.base import TrainingSet
from silstm.training.calls.topics import Topics
from silstm.training.data.examples import numbered
from silstm.training.data.schema import describe, with_role_names
from silstm.training.export import save
from silstm.training.transfer import replay

QUICK = ["training.epochs=1", "training.small_data=100", "augment.balance=0"]


class Trained(NamedTuple):
    nlu: silstm.Pipeline
    folder: Path


@pytest.fixture(scope="module", autouse=True)
def fewer_samples():
    """Shrinks the steps whose cost does not follow the size of the data."""
    phrases = speech.everyday_phrases()[::10]
    with pytest.MonkeyPatch.context() as patch:
        for module in (negatives, replay):
            patch.setattr(module, "everyday_phrases", lambda: phrases)
        patch.setattr(save, "_SAMPLES", 100)
        patch.setattr(replay, "_REPLAYED", 2000)
        patch.setattr(replay, "_SEARCH_ROUNDS", 3)
        patch.setattr(replay, "_MUTATIONS", 50)
        yield


@pytest.fixture(scope="session")
def train(tmp_path_factory):
    """`silstm.train` on the shortest schedule, unless the overrides lengthen it."""

    def run(data, *overrides, out=None, device="cpu", **options):
        out = out or tmp_path_factory.mktemp("trained") / "model"
        nlu = silstm.train(data, out, overrides=[*QUICK, *overrides], device=device, **options)
        return Trained(nlu, out)

    return run


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    def file_with(text, name="data.txt"):
        path = tmp_path_factory.mktemp("written") / name
        path.write_text(text, "utf-8")
        return path

    return file_with


@pytest.fixture(scope="session")
def labelled(write):
    """A file of turns outside any session, from each intent's turns in markup."""

    def file_of(turns):
        rows = (f"{intent}\t{turn}\n" for intent, group in turns.items() for turn in group)
        return write("intent\tmarkup\n" + "".join(rows))

    return file_of


@pytest.fixture(scope="session")
def training_set_of():
    """What training would make of a file, with no network."""

    def build(path, *overrides, config="default", thesauri=None):
        settings = load_config(config, [*QUICK, *overrides])
        turns, roles = with_role_names(read_corpus([path]).examples)
        spec = describe(turns, settings, None, roles)
        examples, lexicon = numbered(turns, spec), Lexicon.of(thesauri or {})
        return TrainingSet(examples, spec, settings, lexicon, topics=Topics(examples, spec))

    return build


@pytest.fixture(scope="session")
def assert_batch_equals_stream():
    def check(nlu, texts):
        (batched,) = nlu.parse_sessions([texts])
        for ours, theirs in zip(batched, map(nlu.session().parse, texts), strict=True):
            assert [i.name for i in ours.intents] == [i.name for i in theirs.intents]
            assert ours.slots == theirs.slots
            assert ours.confidence == pytest.approx(theirs.confidence, abs=1e-3)
            assert all(ours.text[slot.start : slot.end] == slot.text for slot in ours.slots)

    return check


@pytest.fixture(scope="session")
def toy_bert(tmp_path_factory, examples):
    """An untrained one, stored in float16 as many published checkpoints are."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("encoder")
    characters = sorted({c for c in (examples / "labelled.txt").read_text("utf-8") if c > "\u4e00"})
    letters = [prefix + c for c in "abcdefghijklmnopqrstuvwxyz0123456789" for prefix in ("", "##")]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *characters]
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    model = BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes))
    model.half().save_pretrained(folder)
    return folder
