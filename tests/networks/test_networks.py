import copy
import random

import numpy as np
import pytest
import torch

from silstm.config import load_config
from silstm.formats import read_corpus
from silstm.lexicon import Lexicon
from silstm.model.features.featuriser import Featuriser
from silstm.model.graphs import open_graphs
from silstm.networks import build_network
from silstm.training.augment.base import TrainingSet
from silstm.training.augment.sampler import Sampler
from silstm.training.data.batching import Batcher, Lists
from silstm.training.data.examples import numbered
from silstm.training.data.schema import describe
from silstm.training.export.onnx import export
from silstm.training.export.stages import torch_graphs
from silstm.training.losses import batch_loss

CONFIGS = {
    "default": ("default", []),
    "tiny": ("tiny", []),
    "paper": ("paper", []),
    "dgm": ("dgm", []),
    "dgm, small encoder": ("dgm", ["network.encoder=pretrained"]),
    "dgm, one intent": ("dgm", ["augment.compose=0"]),
    "dgm, words": ("dgm", ["features.tokens=words"]),
    "dgm-paper": ("dgm-paper", ["augment.compose=1"]),
    "gcn": ("dgm-paper", ["augment.compose=1", "graph.interaction=gcn"]),
    "more parameters": (
        "dgm-paper",
        ["augment.compose=1", "graph.interaction=sentence", "graph.decoder_layers=2"],
    ),
}
LEXICON = {"song": ["青花瓷", "消愁"], "destination": ["西湖", "机场"]}


class Bench:
    """An untrained network, with a padded batch of real turns."""

    def __init__(self, name, examples):
        self.config = load_config(
            CONFIGS[name][0], [*CONFIGS[name][1], "training.small_data=0", "augment.balance=0"]
        )
        data = read_corpus([examples / "labelled.txt"]).examples
        self.spec = spec = describe(data, self.config, None)
        torch.manual_seed(0)
        self.network = build_network(self.config, spec)
        for parameter in self.network.parameters():  # some start at zero, and would hide a fault
            parameter.data += torch.randn_like(parameter) * 0.02
        for table in list(self.network.ngrams.buffers())[1:] if self.network.ngrams else ():
            table[1:].normal_()
        self.lexicon, self.featurise, rng = Lexicon.of(LEXICON), Featuriser(spec), random.Random(0)
        turns = Sampler(TrainingSet(numbered(data, spec), spec, self.config, self.lexicon)).epoch(
            rng
        )
        batcher = Batcher(
            spec, self.featurise, Lists([self.lexicon], self.lexicon, None), self.config.augment
        )
        self.batch = batcher.batches(rng.sample(turns, 48), 48, rng)[0]

    def inputs(self, *texts):
        return self.featurise(texts, list(map(self.featurise.split, texts)), self.lexicon, None)


@pytest.fixture(params=CONFIGS)
def bench(request, examples):
    return Bench(request.param, examples)


def run(network, batch, mask):
    summary, states, *_ = network.encode(batch, mask)
    return network.intents(summary, batch["memory"]).logits, network.tags(
        states, batch["chosen"], mask
    )[0]


def test_every_parameter_gets_a_gradient(bench):
    batch_loss(bench.network, bench.batch, bench.config.training, half=False).backward()
    learned = [(n, p) for n, p in bench.network.named_parameters() if p.requires_grad]
    idle = [name for name, p in learned if p.grad is None or not p.grad.any()]
    assert idle == []
    assert all(parameter.grad.isfinite().all() for _, parameter in learned)


def test_w_i_learns_through_the_edges_alone(examples):
    bench = Bench("dgm-paper", examples)
    run(bench.network, bench.batch, bench.batch["mask"])[1].square().sum().backward()
    assert bench.network.w_i.weight.grad.any()


@torch.no_grad()
def test_padding_changes_no_result(bench):
    network, batch = bench.network.eval(), bench.batch
    logits, emissions = run(network, batch, batch["mask"])
    for row in range(0, 48, 5):
        length = int(batch["mask"][row].sum())
        alone = {name: tensor[row : row + 1] for name, tensor in batch.items()}
        alone |= {name: alone[name][:, :length] for name in {"ids", "words", "matches"} & {*alone}}
        one = run(network, alone, None)
        torch.testing.assert_close(one[0][0], logits[row], atol=1e-4, rtol=1e-4)
        torch.testing.assert_close(one[1][0], emissions[row, :length], atol=1e-4, rtol=1e-4)


@pytest.mark.slow
def test_the_onnx_network_equals_the_torch_one(bench, tmp_path):
    most = bench.spec.max_intents
    export(
        bench.network, tmp_path, [bench.inputs("播放 青花 瓷", "导航 去 西湖")], most, int8=False
    )
    for texts in (
        ["停"],
        [
            "我想 听 毛不易 的 消愁 这首歌",
            "请你 帮 我导航 到 机场 去好吗",
            "打个 电 话给我 的 同事 贺小满",
        ],
    ):
        results = []
        for stages in (torch_graphs(bench.network), open_graphs(tmp_path)):
            encoded = stages.encoder(bench.inputs(*texts))
            summary, states = encoded.pop("summary"), encoded.pop("states")
            intents = stages.intents({"summary": summary, "memory": np.arange(len(texts)) + 2})
            chosen = np.array([[3, 5, -1][:most]] * len(texts))
            tags = stages.tags({"states": states, "chosen": chosen})
            results.append((encoded | intents | tags).values())
        for ours, theirs in zip(*results, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-4, rtol=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@torch.no_grad()
def test_cuda_equals_the_cpu(bench):
    network, batch = bench.network.eval(), bench.batch
    moved = {name: tensor.cuda() for name, tensor in batch.items()}
    on_gpu = run(copy.deepcopy(network).cuda(), moved, moved["mask"])
    for ours, theirs in zip(run(network, batch, batch["mask"]), on_gpu, strict=True):
        torch.testing.assert_close(ours, theirs.cpu(), atol=1e-2, rtol=1e-2)


@pytest.mark.parametrize("name", ["default", "tiny", "dgm", "dgm, words", "dgm-paper"])
def test_a_step_reads_nothing_back_from_the_device(examples, name):
    """A CUDA graph could not. Tensors on the meta device have no values, so any read fails."""
    bench = Bench(name, examples)
    batch = {name: tensor.to("meta") for name, tensor in bench.batch.items()}
    loss = batch_loss(bench.network.to("meta"), batch, bench.config.training, half=False)
    loss.backward()
    assert loss.is_meta
