"""Train on a sample of the output layer, which in a small network is most of a step's work.

A step keeps each token that is a target in its batch, and each other with a fixed probability. Dividing those others'
exponentials by that probability estimates the softmax's denominator without bias (Horvitz & Thompson 1952).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class OutputSample(NamedTuple):
    rows: Tensor  # of the output layer
    offsets: Tensor  # to add to their logits
    places: Tensor  # for each token of the vocabulary, its place among `rows`


def draw_outputs(vocabulary: int, share: float, seeds: Sequence[int], step: int) -> np.ndarray:
    """Give (runs, vocabulary): the tokens that a step keeps even if they are no target."""
    drawn = {seed: np.random.default_rng([seed, step, 1]).random(vocabulary) < share for seed in set(seeds)}
    return np.stack([drawn[seed] for seed in seeds])


def sample_outputs(targets: Tensor, drawn: Tensor, share: float) -> OutputSample:
    is_target = torch.bincount(targets.flatten(), minlength=len(drawn)) > 0
    kept = is_target | drawn
    return OutputSample(kept.nonzero()[:, 0], torch.where(is_target[kept], 0.0, -math.log(share)), kept.cumsum(0) - 1)


def mask_outputs(targets: Tensor, drawn: Tensor, share: float) -> Tensor:
    """Give the same samples as (runs, vocabulary) offsets to the logits, whose shape does not depend on the batch."""
    offsets = torch.full(drawn.shape, -math.inf, device=drawn.device).masked_fill_(drawn, -math.log(share))
    return offsets.scatter_(1, targets, 0.0)
