"""Train the form network that every Chinese model shares: python -m silstm.training.forms"""

import argparse
import logging
import random
import warnings
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from silstm.model.forms import SHIPPED, Form, form_inputs
from silstm.networks.forms import FormGraph, FormNetwork
from silstm.training.forms.grammar import Grammar, LabelledTurn
from silstm.training.forms.lists import read_lists

_BATCH, _LONGEST = 128, 40  # turns; tokens
_LEARNING_RATE, _WEIGHT_DECAY = 6e-3, 0.05
_SMOOTHING = 0.005  # the patterns' labels are surer than real speech allows
_CUT_WEIGHT = 3.0  # a turn has one cut at most in every ten tokens or so
_REPORTED = 2000  # steps

Batch = dict[str, Tensor]

log = logging.getLogger("silstm")


def batches(grammar: Grammar) -> Iterator[Batch]:
    """Batches of new turns. Those of a batch have the same number of tokens."""
    waiting: defaultdict[int, list[LabelledTurn]] = defaultdict(list)
    while True:
        turn = grammar.draw()
        if 0 < (length := len(turn.forms)) <= _LONGEST:
            waiting[length].append(turn)
        if len(waiting[length]) == _BATCH:
            texts, tokens, forms, roles, cuts = zip(*waiting.pop(length), strict=True)
            arrays = form_inputs(texts, tokens) | {"forms": forms, "roles": roles, "cuts": cuts}
            yield {name: torch.tensor(array) for name, array in arrays.items()}


def loss_of(network: FormNetwork, batch: Batch) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16):
        forms, roles, cuts = network(network.embed(batch["ids"]), batch["marks"])
    is_right = (batch["forms"].unsqueeze(-1) >> torch.arange(len(Form)) & 1).bool()
    forms = forms.log_softmax(-1)
    right = forms.masked_fill(~is_right, -torch.inf).logsumexp(-1)
    cut_loss = functional.binary_cross_entropy_with_logits(cuts[..., 0], batch["cuts"].float())
    role_loss = functional.cross_entropy(roles.flatten(0, 1), batch["roles"].flatten())
    loss: Tensor = -right.mean() - _SMOOTHING * forms.mean() + role_loss + _CUT_WEIGHT * cut_loss
    return loss


def fit(grammar: Grammar, steps: int) -> FormNetwork:
    network = FormNetwork()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, steps, pct_start=0.1, anneal_strategy="linear"
    )
    total = 0.0
    for step, batch in enumerate(islice(batches(grammar), steps), 1):
        loss = loss_of(network, batch)
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        total += loss.item()
        if step % _REPORTED == 0:
            log.info("Step %d of %d: loss %.3f", step, steps, total / _REPORTED)
            total = 0.0
    return network


def export(network: FormNetwork, path: Path) -> None:
    axes = {0: "turns", 1: "tokens"}
    example = torch.zeros(2, 3, dtype=torch.int32)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            FormGraph(network).eval(),
            (example, example.clone()),
            path,
            input_names=["ids", "marks"],
            output_names=["chances", "is_plain"],
            dynamic_axes={"ids": axes, "marks": axes, "chances": axes, "is_plain": {0: "turns"}},
            opset_version=18,
            dynamo=False,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--text", type=Path, default="data/text", help="from `silstm fetch text`")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--steps", type=int, default=22_000, help=f"of {_BATCH} turns each")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    torch.manual_seed(options.seed)
    grammar = Grammar(read_lists(options.text), random.Random(options.seed))
    export(fit(grammar, options.steps), options.out)


if __name__ == "__main__":
    main()
