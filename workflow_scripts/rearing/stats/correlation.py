"""Correlations along the last axis, so that they serve a bootstrap too."""

import math

import numpy as np
from scipy.stats import rankdata

from rearing.stats.estimates import Estimate, wald

SPLITS = 10_000


def pearson(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x, y = x - x.mean(-1, keepdims=True), y - y.mean(-1, keepdims=True)
    return (x * y).sum(-1) / np.sqrt((x**2).sum(-1) * (y**2).sum(-1))


def spearman(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    # Rounded, so that values which are equal but for rounding tie on each processor.
    return pearson(rankdata(x.round(9), axis=-1), rankdata(y.round(9), axis=-1))


def pearson_test(x: np.ndarray, y: np.ndarray) -> Estimate:
    """With the interval and p of Fisher's z."""
    if len(x) < 4 or not x.std() or not y.std():
        return Estimate(flag="too few units, or no variation")
    z = wald(math.atanh(float(pearson(x, y).clip(-1 + 1e-12, 1 - 1e-12))), 1 / math.sqrt(len(x) - 3))
    return Estimate(math.tanh(z.estimate), math.tanh(z.low), math.tanh(z.high), z.p)


def split_half_reliability(ratings: np.ndarray) -> float:
    """Of (participants, cells), with NaN where there is no rating: the Spearman-Brown value of the mean correlation."""
    random = np.random.default_rng(0)
    halves = random.permuted(np.tile(np.arange(len(ratings)) % 2, (SPLITS, 1)), axis=1).astype(float)
    values, rated = np.nan_to_num(ratings), np.isfinite(ratings).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        one, other = ((half @ values) / (half @ rated) for half in (halves, 1 - halves))
        both = np.isfinite(one) & np.isfinite(other)
        # A cell that one half did not rate is set to that split's mean, where it adds nothing.
        one, other = (
            np.where(both, m, np.where(both, m, 0).sum(1, keepdims=True) / both.sum(1, keepdims=True))
            for m in (one, other)
        )
        correlations = pearson(one, other)
    if not np.isfinite(correlations).any():
        return math.nan
    r = float(np.nanmean(correlations))
    return 2 * r / (1 + r)
