import pytest

import silstm
from silstm.formats import read_corpus

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("config", "backend"), [("accurate", "si-lstm"), ("accurate", "dgm"), ("default", "si-lstm")]
)
def test_a_hugging_face_encoder_trains_and_parses_in_int8(
    train, examples, toy_bert, assert_batch_equals_stream, config, backend
):
    data = examples / "labelled.txt"
    changes = [f"network.pretrained={toy_bert}", f"network.backend={backend}", "network.width=48"]
    changes += ["training.epochs=4", "training.small_data=400", "training.batch_size=16"]
    changes += ["training.learning_rate=0.01", "training.pretrained_learning_rate=0.002"]
    nlu, folder = train(data, *changes, "training.memorise=0", config=config)
    assert silstm.evaluate(nlu, data).metrics["intent_accuracy"] > 0.7

    texts = [example.text for example in read_corpus([data]).examples]
    texts += ["播放 Yesterday Once More", "🚗导航去𠮷野家", "打给10086", "去" * 512, "ab " * 170]
    assert_batch_equals_stream(nlu, texts)
    with pytest.raises(silstm.UsageError, match="train afresh"):
        train(data, base=folder)


def test_a_missing_encoder_is_a_clear_error(train, tmp_path, examples):
    with pytest.raises(silstm.ConfigError, match="cannot load the encoder"):
        train(examples / "labelled.txt", f"network.pretrained={tmp_path}", config="accurate")
