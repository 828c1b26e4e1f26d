"""The distance probe: d(i, j) = |B'(h_i - h_j)|^2, fitted to tree distances under an L1 loss."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rearing.errors import RearingError
from rearing.progress import Progress

SENTENCES_PER_BATCH = 20
LEARNING_RATE = 1e-3
MAX_EPOCHS = 40
PATIENCE = 5
MIN_GAIN = 1e-4


class Batch(NamedTuple):
    vectors: Tensor  # (words, width), a view of the store
    word: Tensor  # (sentences, longest): each place's row of `vectors`
    target: Tensor  # (sentences, longest, longest)
    weight: Tensor  # the same shape: 1 / n^2 within a sentence of n words, and 0 on padding
    lengths: list[int]


def make_batches(vectors: Tensor, targets: Sequence[np.ndarray]) -> list[Batch]:
    """Group neighbouring sentences into batches. `vectors` holds their words end to end."""
    batches, start = [], 0
    for first in range(0, len(targets), SENTENCES_PER_BATCH):
        some = targets[first : first + SENTENCES_PER_BATCH]
        lengths = [len(matrix) for matrix in some]
        word = torch.zeros(len(some), max(lengths), dtype=torch.long)
        target, weight = torch.zeros(2, len(some), max(lengths), max(lengths))
        for row, (matrix, n) in enumerate(zip(some, lengths, strict=True)):
            word[row, :n] = torch.arange(n) + sum(lengths[:row])
            target[row, :n, :n], weight[row, :n, :n] = torch.from_numpy(matrix), 1 / n**2
        batches.append(Batch(vectors[start : start + sum(lengths)], word, target, weight, lengths))
        start += sum(lengths)
    return batches


def pair_distances(points: Tensor) -> Tensor:
    """Turn points (..., n, rank) into squared distances (..., n, n), by |a - b|^2 = a.a + b.b - 2 a.b."""
    gram = points @ points.mT
    norms = gram.diagonal(dim1=-2, dim2=-1)
    return norms[..., :, None] + norms[..., None, :] - 2 * gram


def _distances(probe: Tensor, batch: Batch) -> Tensor:
    return pair_distances(torch.nn.functional.embedding(batch.word, batch.vectors @ probe))


def _loss(probe: Tensor, batch: Batch) -> Tensor:
    return ((_distances(probe, batch) - batch.target).abs() * batch.weight).sum() / len(batch.lengths)


def train_probe(train: Sequence[Batch], dev: Sequence[Batch], rank: int, seed: int) -> Tensor:
    """Train by Hewitt & Manning's recipe, and give the (width, rank) matrix with the lowest dev loss."""
    random = torch.Generator().manual_seed(seed)
    probe = torch.empty(train[0].vectors.shape[1], rank).uniform_(-0.05, 0.05, generator=random).requires_grad_()
    optimizer = torch.optim.Adam([probe], LEARNING_RATE, fused=True)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, factor=0.1, patience=0)
    best, best_loss, best_epoch = probe.detach().clone(), np.inf, 0
    for epoch in Progress("epochs at most", MAX_EPOCHS, iterable=range(MAX_EPOCHS)):
        for index in torch.randperm(len(train), generator=random).tolist():
            optimizer.zero_grad()
            _loss(probe, train[index]).backward()
            optimizer.step()
        loss = float(np.mean([_loss(probe.detach(), batch).item() for batch in dev]))
        if not np.isfinite(loss):
            raise RearingError(
                f"The probe's dev loss is {loss} after epoch {epoch + 1}. Are the encoder's vectors finite?"
            )
        plateau.step(loss)
        if loss < best_loss - MIN_GAIN:
            best, best_loss, best_epoch = probe.detach().clone(), loss, epoch
        elif epoch - best_epoch >= PATIENCE:
            break
    return best


def predict(probe: Tensor, batches: Sequence[Batch]) -> Iterator[np.ndarray]:
    for batch in batches:
        for matrix, n in zip(_distances(probe, batch).numpy(), batch.lengths, strict=True):
            yield matrix[:n, :n]
