import logging
import warnings

import pytest
import torch

import silstm
from silstm.training import cuda_graphs
from silstm.training.cuda_graphs import CapturedBackward, Graph

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
SIZES = [2, 3, 2, 2, 3, 3, 2, 4, 3, 2]


class RerunningRecorder:
    """As a real graph does, its own read and write only the tensors that they were made with."""

    def __init__(self, failing=None, error="called a synchronizing CUDA operation"):
        self.calls, self.failing, self.error = [], failing, error
        self.loss = torch.zeros(())  # one for all the graphs, like their memory pool

    def note(self, call, batch):
        self.calls.append((call, len(batch["x"])))
        if call == self.failing:
            raise RuntimeError(self.error)

    def warm_up(self, backward, batch):
        self.note("warm_up", batch)
        return backward(batch)

    def rehearse(self, backward, batch):
        self.note("rehearse", batch)
        return backward(batch)

    def capture(self, backward, batch):
        self.note("capture", batch)
        return Graph(batch, self.loss, lambda: self.loss.copy_(backward(batch)))


def descend(recorder):
    """The losses and last weights of a linear model, over batches of several shapes."""
    torch.manual_seed(0)
    layer = torch.nn.Linear(4, 1)
    optimiser = torch.optim.SGD(layer.parameters(), 0.1)

    def backward(batch):
        optimiser.zero_grad(set_to_none=False)
        loss = layer(batch["x"]).square().mean()
        loss.backward()
        return loss.detach()

    step = CapturedBackward(backward, torch.device("cpu"), recorder) if recorder else backward
    losses = []
    for size in SIZES:
        losses.append(step({"x": torch.randn(size, 4)}))
        optimiser.step()
    return torch.stack(losses).tolist(), layer.weight.tolist()


def test_a_shape_is_captured_at_its_third_batch_and_trains_as_it_would_eagerly():
    recorder = RerunningRecorder()
    assert descend(recorder) == descend(None)
    calls = {size: [call for call, met in recorder.calls if met == size] for size in SIZES}
    whole = ["warm_up", "rehearse", "capture"]
    assert calls == {2: whole, 3: whole, 4: ["warm_up"]}


def test_a_network_that_waits_for_the_device_trains_eagerly_with_one_warning(caplog):
    recorder = RerunningRecorder("rehearse")
    assert descend(recorder) == descend(None)
    assert recorder.calls[-1][0] == "rehearse"
    (record,) = caplog.records
    assert record.levelno == logging.WARNING and record.message.startswith("Training eagerly")


@pytest.mark.parametrize("failing", ["warm_up", "rehearse", "capture"])
def test_any_other_error_stops_the_run(failing):
    with pytest.raises(RuntimeError, match="illegal memory access"):
        descend(RerunningRecorder(failing, "an illegal memory access was encountered"))


def test_shapes_past_the_limit_run_eagerly(monkeypatch):
    monkeypatch.setattr(cuda_graphs, "MOST_GRAPHS", 1)
    recorder = RerunningRecorder()
    assert descend(recorder) == descend(None)
    assert [met for call, met in recorder.calls if call == "capture"] == [2]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("device", "config"),
    [
        ("cpu", "tiny"),
        *(
            pytest.param("cuda", config, marks=needs_cuda)
            for config in ("tiny", "default", "dgm", "dgm-paper", "paper")
        ),
    ],
)
def test_the_network_itself_learns_and_only_the_learned_crf_runs_eagerly(
    train, examples, caplog, device, config
):
    """With nothing memorised and no n-gram vote, only the steps on the device can fit the data."""
    data = examples / "labelled.txt"
    network_alone = "training.memorise=0", "classifier.ngrams=0"
    schedule = "training.epochs=12", f"training.small_data={2000 if device == 'cuda' else 400}"
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "RNN module weights")
        nlu, _ = train(data, *network_alone, *schedule, config=config, device=device)
    assert caplog.text.count("Training eagerly") == (config == "paper")
    assert silstm.evaluate(nlu, data).metrics["intent_accuracy"] > 0.75
