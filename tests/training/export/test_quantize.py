from statistics import mean

import numpy as np
import pytest

from silstm.formats import read_corpus
from silstm.model.folder import open_folder
from silstm.model.graphs import open_graphs
from silstm.training.export import save
from silstm.training.export.onnx import export


@pytest.mark.slow
@pytest.mark.parametrize("config", ["default", "tiny"])
def test_int8_answers_as_float_does(train, examples, tmp_path, monkeypatch, config):
    def both(network, folder, samples, max_intents, int8):
        export(network, tmp_path, samples, max_intents, int8=False)
        export(network, folder, samples, max_intents, int8)

    monkeypatch.setattr(save, "export", both)
    changes = ["training.epochs=3", "training.batch_size=16", "training.r_drop=0"]
    nlu, folder = train(examples / "smart_home.yml", *changes, config=config)
    assert (folder / "encoder.onnx").stat().st_size < (tmp_path / "encoder.onnx").stat().st_size

    featurise, lexicon = open_folder(folder).featuriser, nlu.catalogue.lexicon
    graphs = open_graphs(folder), open_graphs(tmp_path)
    same_intent, same_tags, gaps = [], [], []
    for example in read_corpus([examples / "smart_home_test.txt"]).examples:
        inputs = featurise([example.text], [featurise.split(example.text)], lexicon, None)
        ours, theirs = (answer(stages, inputs) for stages in graphs)
        same_intent.append(ours[0].argmax() == theirs[0].argmax())
        gaps.append(float(abs(ours[0] - theirs[0]).max()))
        same_tags += (ours[1] == theirs[1]).tolist()
    assert sum(same_intent) / len(same_intent) > 0.95
    assert mean(same_tags) > 0.97
    assert mean(gaps) < 0.03


def answer(stages, inputs):
    """The intents' probabilities, and the likeliest tags before any intent holds them."""
    encoded = stages.encoder(inputs)
    decided = stages.intents({"summary": encoded["summary"], "memory": np.zeros(1, np.int64)})
    return decided["probabilities"][0], encoded["states"][0].argmax(-1)
