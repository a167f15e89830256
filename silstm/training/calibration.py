"""What held-out turns decide: the temperature, when to refuse, when to cut, and the confidence."""

from collections.abc import Sequence
from math import log
from statistics import NormalDist

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from silstm.correction import Gate
from silstm.evaluation import compare
from silstm.evaluation.scoring import parses
from silstm.networks import Network
from silstm.runtime.nlu.confidence import Calibration, Ranking, familiarity, log_odds
from silstm.training.data.batching import moved
from silstm.training.data.dataset import Dataset
from silstm.training.data.examples import numbered
from silstm.training.export.stages import torch_pipeline
from silstm.training.losses import intent_loss
from silstm.types import Corpus, Example

_TEMPERATURE_PRIOR = 4.0  # how strongly a handful of held-out turns is pulled towards no change
# Before any held-out turn, the threshold of refusal is this times `classifier.ngrams`. It counts as
# few turns against a higher one and as many against a lower: users word things more freely than
# any one author's data.
_USUAL_THRESHOLD, _AGAINST_HIGHER, _AGAINST_LOWER = 5.1, 30, 60
_WRONGLY_CUT = 0.002  # the share of single requests that may be cut in two
_FOR_EACH_RIGHT_CUT = 0.06  # so many may be, where turns with several requests are common
# Fitted on the dev sets of the domain benchmark. Held-out turns move it as they grow in number.
_USUAL_CONFIDENCE = Calibration(-0.4, 0.68, 0.05)
_CONFIDENCE_PRIOR = np.array([10.0, 150.0, 1500.0])


@torch.no_grad()
def calibrate(
    network: Network,
    validated: Network | None,
    dataset: Dataset,
    gate: Gate,
    held_out: Corpus,
    inherited: Sequence[float] | None = None,
) -> list[float]:
    """Set the network's thresholds, and return its confidence model.

    `validated` is the network as it was before it saw `held_out`, if there are any such turns.
    They move each figure away from the usual one, or from a base model's: its thresholds are the
    network's own by now, and its confidence model is `inherited`.
    """
    usual = list(inherited or _USUAL_CONFIDENCE)
    if network.refuses and not network.refusal_threshold:
        network.refusal_threshold.fill_(_usual_threshold(network, dataset))
    if validated is not None:
        validated.refusal_threshold.copy_(network.refusal_threshold)
        _fit_thresholds(validated, dataset, held_out.examples)
        network.temperature.copy_(validated.temperature)
        network.refusal_threshold.copy_(validated.refusal_threshold)
        network.boundary_threshold.copy_(validated.boundary_threshold)
    _shift_rejection({network, validated or network}, dataset)
    if validated is not None:
        usual = _fit_confidence(validated, dataset, gate, held_out, np.array(usual))
    return [usual[0] + dataset.data.config.training.confidence_bias, *usual[1:]]


def _fit_thresholds(network: Network, dataset: Dataset, examples: Sequence[Example]) -> None:
    data, device = dataset.data, network.temperature.device
    trained = {data.spec.intents[n] for example in data.examples for n in example.intents}
    known = [example for example in examples if trained.issuperset(example.intents or ())]
    turns = [turn._replace(spans=()) for turn in numbered(known, data.spec)]
    turns = [turn for turn in turns if len(turn.intents) <= data.spec.max_intents]
    logits, targets, boundaries = [], [], []
    for batch in dataset.batcher.batches(turns, 128, None):
        batch = moved(batch, device)
        encoded = network.encode(batch, batch["mask"])
        logits.append(network.intents(encoded.summary, batch["memory"]).logits)
        targets.append(batch["targets"])
        if encoded.boundaries is not None:
            highest = encoded.boundaries.masked_fill(~batch["mask"], -torch.inf).amax(1)
            boundaries.append(highest[(batch["starts"] == 0).all(1)])
    if not logits:
        return
    scores, truth = torch.cat(logits), torch.cat(targets)
    network.temperature.copy_(_temperature(network, scores, truth))
    if network.refuses:
        valid = scores[truth[:, 0] == 0, 0]
        share, usual = data.config.training.refused, float(network.refusal_threshold)
        network.refusal_threshold.fill_(_refusal_threshold(valid, share, usual))
    if boundaries and len(singles := torch.cat(boundaries)) * _WRONGLY_CUT >= 1:
        several = sum(len(example.intents or ()) > 1 for example in examples) / len(examples)
        share = max(_WRONGLY_CUT, _FOR_EACH_RIGHT_CUT * several)
        network.boundary_threshold.clamp_(min=singles.quantile(1 - share))


def _temperature(network: Network, logits: Tensor, targets: Tensor) -> Tensor:
    """The one under which a confidence of 0.8 is right 80% of the time."""
    temperatures = torch.logspace(-0.5, 0.7, 61, device=logits.device)
    losses = torch.stack([intent_loss(network, logits / t, targets).sum() for t in temperatures])
    change = (temperatures / network.temperature).log()
    return temperatures[(losses + _TEMPERATURE_PRIOR * change**2).argmin()]


def _usual_threshold(network: Network, dataset: Dataset) -> float:
    return _USUAL_THRESHOLD * dataset.data.config.classifier.ngrams if network.ngrams else 0


def _refusal_threshold(valid: Tensor, share: float, usual: float) -> float:
    """Towards the score past which only `share` of the valid turns lie, if they are normal."""
    if len(valid) < 2:
        return usual
    estimate = float(valid.mean() + NormalDist().inv_cdf(1 - max(share, 1e-6)) * valid.std())
    prior = _AGAINST_HIGHER if estimate > usual else _AGAINST_LOWER
    return max(usual + (estimate - usual) * len(valid) / (len(valid) + prior), usual * 2 / 3)


def _shift_rejection(networks: set[Network], dataset: Dataset) -> None:
    """Correct the odds of out of scope for the way that training met such turns."""
    data, settings = dataset.data, dataset.data.config.training
    odds = 0.0
    if not data.config.network.refusal:
        # Each real one is needed to learn where the scope ends, so none was left out of an epoch.
        odds += log(data.share_kept(0))
    if data.spec.intents[0] is None and data.config.augment.out_of_scope:
        # Real speech lies nearer to commands than generated speech does. A model of few examples
        # is unsure of real commands too, and needs no such push.
        odds += settings.rejection * (1 - data.scarcity)
    for network in networks:
        network.intent_output.bias[0] += (odds + settings.out_of_scope_bias) * network.temperature


def _fit_confidence(
    network: Network, dataset: Dataset, gate: Gate, held_out: Corpus, usual: np.ndarray
) -> list[float]:
    """Logistic regression on whether each held-out parse is wholly right."""
    spec = dataset.data.spec
    nlu = torch_pipeline(network, dataset.featuriser, dataset.data.lexicon, gate)
    turns = list(parses(nlu, held_out.examples))
    verdicts = compare(held_out, turns, out_of_scope=nlu.out_of_scope).verdicts
    rows = [
        (
            1,
            log_odds(turn.parse_confidence),
            familiarity(ranking.probabilities, spec.intent_number(turn.intent)),
            verdict.right,
        )
        for turn, verdict in zip(turns, verdicts, strict=True)
        if isinstance(ranking := turn.ranking, Ranking)
        and not verdict.gold.names_only  # nothing says whether its arguments are right
        # A turn that is cut multiplies its parts' confidences, each of them already calibrated.
        and not (network.boundaries and len(turn.intents) > 1)
    ]
    table = np.array(rows, float).reshape(-1, 4)

    def loss(weights: np.ndarray) -> float:
        odds = table[:, :3] @ weights
        likelihood = np.logaddexp(0, odds).sum() - odds @ table[:, 3]
        return float(likelihood + _CONFIDENCE_PRIOR @ (weights - usual) ** 2 / 2)

    bounds = [(None, None), (0, None), (0, None)]
    return [round(float(weight), 4) for weight in minimize(loss, usual, bounds=bounds).x]
