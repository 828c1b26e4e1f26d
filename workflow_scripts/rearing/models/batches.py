"""Blocks of a token stream, in an order that follows from the seed and the step alone."""

from functools import lru_cache

import numpy as np
import torch
from torch import Tensor


@lru_cache(maxsize=2)
def _order(blocks: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(blocks)


def _take(stream: np.ndarray, blocks: np.ndarray, length: int) -> Tensor:
    """(blocks, length + 1): the inputs and, one place on, their targets."""
    return torch.from_numpy(stream[(blocks[:, None] * length + np.arange(length + 1)) % len(stream)].astype(np.int64))


def training_batch(stream: np.ndarray, blocks: int, length: int, size: int, seed: int, step: int) -> Tensor:
    places = (divmod(place, blocks) for place in range(step * size, (step + 1) * size))
    return _take(stream, np.array([_order(blocks, seed, epoch)[place] for epoch, place in places]), length)


def heldout_blocks(stream: np.ndarray, length: int, tokens: int) -> Tensor:
    """Up to `tokens` tokens, in blocks spread evenly over the stream."""
    length = min(length, len(stream) - 1)
    blocks = (len(stream) - 1) // length
    return _take(stream, np.linspace(0, blocks - 1, min(blocks, max(tokens // length, 1))).astype(int), length)
