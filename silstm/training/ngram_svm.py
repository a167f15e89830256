"""Fitting the n-gram vote, as a linear SVM. Apart from the network, its mistakes stay its own."""

import random

import numpy as np
import torch
from scipy import sparse
from sklearn.svm import LinearSVC
from torch import Tensor

from silstm.model.memory import cell_of
from silstm.networks import Network
from silstm.networks.ngrams import NGrams
from silstm.training.data.batching import Batch
from silstm.training.data.dataset import Dataset

_BESIDE_TFIDF = 0.3  # a flag's value, where all of a turn's n-grams have length 1


@torch.no_grad()
def fit_vote(network: Network, dataset: Dataset, seed: int) -> None:
    if (vote := network.ngrams) is None:
        return
    config, batches = dataset.data.config, dataset.plain_epoch(random.Random(seed))
    tables, features = (vote.grams, vote.columns, vote.cells), config.features
    sizes = [len(table) for table in tables]
    targets, counted = (
        torch.cat([b[name] for b in batches]).numpy() for name in ("targets", "weights")
    )
    labels, counted = targets.argmax(1), counted * targets.any(1)
    if len(set(labels[counted > 0])) < 2:
        return
    grams = sparse.vstack([_counts(vote, batch) for batch in batches]).tocsr()
    flags = np.vstack([vote.flags(batch["matches"], batch["mask"]).numpy() for batch in batches])
    cells = sparse.identity(sizes[2], format="csr")[
        torch.cat([b["memory"] for b in batches]).numpy()
    ]
    # The value that each feature takes, and so the factor that its weights take afterwards.
    scales = [np.ones(sizes[0]), np.full(sizes[1], 1.0), np.full(sizes[2], 1.0)]
    if vote.tfidf:
        frequency = (grams > 0).T @ counted
        scales[0] = (np.log((1 + counted.sum()) / (1 + frequency)) + 1) * (frequency > 0)
        scales[1] *= _BESIDE_TFIDF
        scales[2] *= _BESIDE_TFIDF
        vote.rarity.copy_(torch.from_numpy(scales[0][:, None] ** 2))
        lengths = np.sqrt(np.maximum(grams @ scales[0] ** 2, 1))
        grams = sparse.diags(1 / lengths) @ grams
    scale = np.concatenate([scales[0], scales[1] * features.thesauri, scales[2] * features.memory])
    matrix = sparse.hstack([grams, sparse.csr_matrix(flags), cells]).tocsr() @ sparse.diags(scale)
    svm = LinearSVC(C=1.0 if vote.tfidf else 0.1, tol=0.1, random_state=0)
    svm.fit(matrix[counted > 0], labels[counted > 0], counted[counted > 0])
    scores = np.vstack([svm.coef_.T * scale[:, None], svm.intercept_])
    weights = np.zeros((len(scores), vote.grams.shape[1]), np.float32)
    weights[-1] = -1  # for an intent with no example
    weights[:, svm.classes_] = scores if scores.shape[1] > 1 else np.hstack([-scores, scores])
    weights[-1 - sizes[2] : -1] += weights[-1]
    for table, fitted in zip(
        tables, torch.from_numpy(weights[:-1] * config.classifier.ngrams).split(sizes), strict=True
    ):
        table.copy_(fitted)


def _counts(vote: NGrams, batch: Batch) -> sparse.csr_matrix:
    buckets = vote.buckets(batch["ids"].to(vote.grams.device)).flatten(1).cpu().numpy()
    rows, places = buckets.nonzero()
    shape = len(buckets), len(vote.grams)
    return sparse.csr_matrix((np.ones(len(rows)), (rows, buckets[rows, places])), shape)


@torch.no_grad()
def extend_vote(network: Network, old: dict[str, Tensor], dataset: Dataset, seed: int) -> None:
    """Keep the base's votes for its own intents, since they hold what its corpus taught."""
    if (vote := network.ngrams) is None:
        return
    grams, columns, cells = (old[f"ngrams.{name}"] for name in ("grams", "columns", "cells"))
    vote.grams = vote.grams.new_zeros(len(grams), vote.grams.shape[1])
    if vote.tfidf:
        vote.rarity = vote.rarity.new_zeros(len(grams), 1)
    fit_vote(network, dataset, seed)
    # A vote to refuse has to learn that the new intents' wording is familiar now.
    known = slice(1 if vote.tfidf else 0, grams.shape[1])
    vote.grams[:, known] = grams[:, known]
    vote.columns[:, known] = 0
    halves = columns.unflatten(0, (2, -1))
    vote.columns.unflatten(0, (2, -1))[:, : halves.shape[1], known] = halves[..., known]
    vote.cells[:, known] = cells[cell_of(0, interrupted=True), known]  # after a new intent
    vote.cells[: len(cells), known] = cells[:, known]
