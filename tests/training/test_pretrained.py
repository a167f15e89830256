import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

import silstm
from silstm.formats import read_corpus


@pytest.fixture(scope="module")
def encoder(tmp_path_factory, examples):
    folder = tmp_path_factory.mktemp("encoder")
    characters = sorted({c for c in (examples / "labelled.txt").read_text("utf-8") if c > "\u4e00"})
    letters = [prefix + c for c in "abcdefghijklmnopqrstuvwxyz0123456789" for prefix in ("", "##")]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *characters]
    BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)).save_pretrained(
        folder
    )
    return folder


@pytest.mark.parametrize("backend", ["si-lstm", "dgm"])
def test_a_pretrained_encoder_trains_and_parses_in_int8(tmp_path, examples, encoder, backend):
    data = examples / "labelled.txt"
    changes = [f"network.pretrained={encoder}", f"network.backend={backend}", "network.width=48"]
    changes += ["training.epochs=20", "training.small_data=500", "training.batch_size=32"]
    changes += ["training.learning_rate=0.005", "training.pretrained_learning_rate=0.002"]
    nlu = silstm.train(data, tmp_path / "model", config="accurate", overrides=changes)
    assert silstm.evaluate(nlu, data).metrics["intent_accuracy"] > 0.8

    texts = [example.text for example in read_corpus([data]).examples]
    texts += ["播放 Yesterday Once More", "🚗导航去𠮷野家", "打给10086", "去" * 512, "ab " * 170]
    (batched,) = nlu.parse_sessions([texts])
    for ours, theirs in zip(batched, map(nlu.session().parse, texts), strict=True):
        assert (ours.intent, ours.slots) == (theirs.intent, theirs.slots)
        assert ours.confidence == pytest.approx(theirs.confidence, abs=1e-3)
        assert all(ours.text[slot.start : slot.end] == slot.text for slot in ours.slots)


def test_a_missing_encoder_is_a_clear_error(tmp_path, examples):
    with pytest.raises(silstm.ConfigError, match="cannot load the encoder"):
        changes = [f"network.pretrained={tmp_path}"]
        silstm.train(
            examples / "labelled.txt", tmp_path / "m", config="accurate", overrides=changes
        )
