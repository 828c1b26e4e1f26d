"""Correlations along the last axis, so that they serve a bootstrap too."""

import math

import numpy as np
from scipy.stats import rankdata

from rearing.stats.estimates import Estimate, from_components, wald

SPLITS = 10_000


def pearson(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    x, y = x - x.mean(-1, keepdims=True), y - y.mean(-1, keepdims=True)
    return (x * y).sum(-1) / np.sqrt((x**2).sum(-1) * (y**2).sum(-1))


def spearman(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    # Rounded, so that values which are equal but for rounding tie on each processor.
    return pearson(rankdata(x.round(9), axis=-1), rankdata(y.round(9), axis=-1))


def pearson_test(x: np.ndarray, y: np.ndarray) -> Estimate:
    """Give Pearson's r, with the interval and p of Fisher's z."""
    if len(x) < 4 or not x.std() or not y.std():
        return Estimate(flag="too few units, or no variation")
    return _as_r(wald(float(_fishers_z(x, y)), 1 / math.sqrt(len(x) - 3)))


def pearson_jackknife(x: np.ndarray, y: np.ndarray) -> Estimate:
    """Correlate `x` (seeds, units) with `y`, leaving out each unit and seed in turn, so outliers widen the interval."""
    mean = x.mean(0)
    if len(y) < 4 or not mean.std() or not y.std():
        return Estimate(flag="too few units, or no variation")
    left_out = [(np.array([_fishers_z(mean[kept], y[kept]) for kept in ~np.eye(len(y), dtype=bool)]), 2)]
    if len(x) > 1:
        left_out.append((_fishers_z((x.sum(0) - x) / (len(x) - 1), y), 1))
    if not all(np.isfinite(z).all() for z, _ in left_out):
        return Estimate(float(pearson(mean, y)), flag="one unit carries all the variation")
    components = [((len(z) - 1) * z.var(), len(z) - spent) for z, spent in left_out]
    return _as_r(from_components(float(_fishers_z(mean, y)), components))


def _fishers_z(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.arctanh(pearson(x, y).clip(-1 + 1e-12, 1 - 1e-12))


def _as_r(z: Estimate) -> Estimate:
    return Estimate(math.tanh(z.estimate), math.tanh(z.low), math.tanh(z.high), z.p, z.flag)


def split_half_reliability(ratings: np.ndarray) -> float:
    """Give the Spearman-Brown split-half reliability of (participants, cells), with NaN where there is no rating."""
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
