"""Train on a sample of the output layer, which in a small network is most of a step's work.

A step keeps each token that is a target in its batch, and each other with a fixed probability. Dividing those others'
exponentials by that probability estimates the softmax's denominator without bias (Horvitz & Thompson 1952).
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor


class OutputSample(NamedTuple):
    rows: Tensor  # of the output layer
    offsets: Tensor  # to add to their logits
    places: Tensor  # for each token of the vocabulary, its place among `rows`

    def to(self, device: torch.device) -> "OutputSample":
        return OutputSample(*(part.to(device) for part in self))


def sample_outputs(targets: Tensor, vocabulary: int, share: float, seed: int, step: int) -> OutputSample:
    is_target = torch.bincount(targets.flatten(), minlength=vocabulary) > 0
    kept = is_target | torch.from_numpy(np.random.default_rng([seed, step, 1]).random(vocabulary) < share)
    return OutputSample(kept.nonzero()[:, 0], torch.where(is_target[kept], 0.0, -math.log(share)), kept.cumsum(0) - 1)
