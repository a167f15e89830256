"""Fitting the n-gram vote, as a linear SVM. Apart from the network, its mistakes stay its own."""

import random

import numpy as np
import torch
from scipy import sparse
from sklearn.svm import LinearSVC
from torch import Tensor

from silstm.networks import Network
from silstm.training.data.dataset import Dataset


@torch.no_grad()
def fit_vote(network: Network, dataset: Dataset, seed: int) -> None:
    if (vote := network.ngrams) is None:
        return
    config, batches = dataset.material.config, dataset.plain_epoch(random.Random(seed))
    tables = vote.grams, vote.columns, vote.cells
    sizes, blocks = [len(table) for table in tables], []
    for batch in batches:
        buckets = vote.buckets(batch["ids"].to(vote.grams.device)).flatten(1).cpu().numpy()
        rows, places = buckets.nonzero()
        grams = sparse.csr_matrix(
            (np.ones(len(rows)), (rows, buckets[rows, places])), (len(buckets), sizes[0])
        )
        columns = vote.flags(batch["matches"], batch["mask"]).numpy() * config.features.thesauri
        cells = np.eye(sizes[2])[batch["memory"].numpy()] * config.features.memory
        blocks.append(sparse.hstack([grams, sparse.csr_matrix(columns), sparse.csr_matrix(cells)]))
    labels = torch.cat([batch["targets"].argmax(1) for batch in batches]).numpy()
    single = torch.cat([batch["targets"].any(1) for batch in batches]).numpy()
    if len(set(labels[single])) < 2:
        return
    svm = LinearSVC(C=0.1, tol=1e-2, random_state=0).fit(
        sparse.vstack(blocks).tocsr()[single], labels[single]
    )
    scores = np.vstack([svm.coef_.T, svm.intercept_])
    weights = np.zeros((len(scores), vote.grams.shape[1]), np.float32)
    weights[-1] = -1  # for an intent with no example
    weights[:, svm.classes_] = scores if scores.shape[1] > 1 else np.hstack([-scores, scores])
    weights[-1 - sizes[2] : -1] += weights[-1]
    for table, fitted in zip(
        tables, torch.from_numpy(weights[:-1] * config.classifier.ngrams).split(sizes), strict=True
    ):
        table.copy_(fitted)


@torch.no_grad()
def extend_vote(network: Network, old: dict[str, Tensor], dataset: Dataset, seed: int) -> None:
    """Keep the base's votes for its own intents, since they hold what its corpus taught."""
    if (vote := network.ngrams) is None:
        return
    grams, columns, cells = (old[f"ngrams.{name}"] for name in ("grams", "columns", "cells"))
    vote.grams = vote.grams.new_zeros(len(grams), vote.grams.shape[1])
    fit_vote(network, dataset, seed)
    known = grams.shape[1]
    vote.grams[:, :known] = grams
    vote.columns[:, :known] = 0
    vote.columns.unflatten(0, (2, -1))[:, : len(columns) // 2, :known] = columns.unflatten(
        0, (2, -1)
    )
    vote.cells[:, :known] = cells[1]  # a new intent is out of scope to the base
    vote.cells[: len(cells), :known] = cells
