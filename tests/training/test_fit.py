import json
import logging
import sys

import pytest
import torch
from safetensors.torch import load_file

from silstm.training.loop import Trainer

pytestmark = pytest.mark.slow


def checksums(trained):
    return json.loads((trained.folder / "manifest.json").read_bytes())["checksums"]


def stop_after(monkeypatch, epochs):
    run_epoch = Trainer.run_epoch

    def stopping(self, batches, count, epoch):
        if epoch == epochs:
            raise KeyboardInterrupt
        return run_epoch(self, batches, count, epoch)

    monkeypatch.setattr(Trainer, "run_epoch", stopping)


@pytest.mark.parametrize(("config", "epochs"), [("default", 2), ("dgm", 1), ("dgm-paper", 2)])
def test_a_stopped_run_leaves_no_model_and_resumes_to_the_same_one(
    train, tmp_path, examples, monkeypatch, caplog, config, epochs
):
    def run(name):
        data = examples / "labelled.txt"
        return train(data, "training.epochs=3", config=config, out=tmp_path / name)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, epochs)
        run("stopped")
    assert [path.name for path in tmp_path.iterdir()] == ["stopped.checkpoint"]
    with caplog.at_level(logging.INFO, "silstm"):
        resumed = run("stopped")
    assert f"Resuming after epoch {epochs}" in caplog.text
    assert checksums(resumed) == checksums(run("unbroken"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["stopped", "unbroken"]


def test_one_seed_gives_one_model_whatever_another_run_left(train, tmp_path, examples, monkeypatch):
    def run(name, seed):
        data = examples / "labelled.txt"
        return train(data, "training.epochs=2", config="tiny", out=tmp_path / name, seed=seed)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, 1)
        run("a", 2)
    assert checksums(run("a", 1)) == checksums(run("b", 1)) != checksums(run("c", 2))


def test_the_best_epoch_on_the_dev_data_is_kept(train, examples, monkeypatch):
    module = sys.modules["silstm.training.train"]
    validate, scores, weights = module._validate, iter([0.5, 0.9, 0.7]), []

    def scripted(network, **options):
        assert len(options["dev"].examples) == 20
        weights.append(network.intent_output.weight.detach().half())
        return validate(network, **options) | {"joint_accuracy": next(scores)}

    monkeypatch.setattr(module, "_validate", scripted)
    data = [examples / "air_conditioning.txt", examples / "timers.txt"]
    _, folder = train(data, "training.epochs=3", config="tiny", dev=examples / "timers.txt")
    kept = load_file(folder / "weights.safetensors")["intent_output.weight"]
    assert [torch.equal(kept, epoch) for epoch in weights] == [False, True, False]
