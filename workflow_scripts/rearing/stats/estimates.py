"""Estimates with intervals, for the units that studies sample: items, verbs and seeds."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

ALPHA = 0.05
# A contrast that is zero by construction, as an n-gram model's often is, comes out as rounding of about this size.
ROUNDING = 1e-9
BOOTSTRAP_SAMPLES = 2000
Component = tuple[float, float]  # of an estimate's variance, with its degrees of freedom
Units = dict[str, np.ndarray]  # such as verbs, each with a value for each seed


class Estimate(NamedTuple):
    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    flag: str = ""  # why it cannot decide a claim

    def scaled(self, factor: float) -> "Estimate":
        low, high = sorted((self.low * factor, self.high * factor))
        return self._replace(estimate=self.estimate * factor, low=low, high=high)

    def flagged(self, reason: str) -> "Estimate":
        return self._replace(flag=self.flag or reason)

    @property
    def sign(self) -> int:
        return int(self.estimate > ROUNDING) - int(self.estimate < -ROUNDING)


def joint_freedom(components: Sequence[Component]) -> float:
    """Give the harmonic mean of the components' degrees of freedom, weighted by their variances.

    Satterthwaite's rule squares the weights, and with three seeds then rejects a true null up to 8% of the time.
    """
    variance = sum(part for part, _ in components)
    return 1 / max(sum(part / variance / freedom for part, freedom in components), 1e-12)


def welch(samples: Sequence[Component]) -> Component:
    """Combine independent samples of one kind of unit into one component."""
    variance, fewest = sum(part for part, _ in samples), min(freedom for _, freedom in samples)
    if not variance or not fewest:
        return variance, fewest
    return variance, 1 / sum((part / variance) ** 2 / freedom for part, freedom in samples)


def from_components(estimate: float, components: Sequence[Component], alpha: float = ALPHA) -> Estimate:
    """Make a t test from components of variance. With one component it is Student's."""
    estimate = float(estimate)
    if math.isnan(estimate):
        return Estimate(flag="no data")
    if any(freedom < 1 for _, freedom in components):
        return Estimate(estimate, flag="too few units for an interval")
    variance = sum(part for part, _ in components)
    if math.sqrt(variance) <= ROUNDING:
        exact = estimate if abs(estimate) > ROUNDING else 0.0
        return Estimate(exact, exact, exact, float(exact == 0))
    freedom = joint_freedom(components)
    p = 2 * stdtr(freedom, -abs(estimate) / math.sqrt(variance))
    reach = float(stdtrit(freedom, 1 - alpha / 2)) * math.sqrt(variance)
    return Estimate(estimate, estimate - reach, estimate + reach, float(p))


def wald(estimate: float, error: float) -> Estimate:
    return from_components(estimate, [(error**2, math.inf)])


def of_mean(values: np.ndarray) -> Component:
    return (float(values.var(ddof=1)) / len(values), len(values) - 1) if len(values) > 1 else (0.0, 0)


def crossed(by_item: np.ndarray, *tables: np.ndarray) -> list[Component]:
    """Give the variance over each table's seeds, and that over items less the seed-by-item noise which both hold."""
    over_items, freedom = of_mean(by_item)
    components = []
    for values in (table for table in tables if min(table.shape) > 1):
        seeds, items = values.shape
        residual = values - values.mean(0) - values.mean(1, keepdims=True) + values.mean()
        over_items -= (residual**2).sum() / ((seeds - 1) * (items - 1)) / values.size
        components.append(of_mean(values.mean(1)))
    return [(max(over_items, 0), freedom), *components]


def mean_test(values: np.ndarray) -> Estimate:
    """Test the mean of (seeds, items), or of items alone, with seeds and items as crossed random factors."""
    values = np.atleast_2d(np.asarray(values, float))
    if not values.size:
        return Estimate(flag="no data")
    return from_components(values.mean(), crossed(values.mean(0), values))


def model_test(one: np.ndarray, other: np.ndarray) -> Estimate:
    """Test one model less another, paired by item. Each is (seeds, items), and their seeds are unrelated."""
    by_item = one.mean(0) - other.mean(0)
    over_items, *over_seeds = crossed(by_item, one, other)
    return from_components(by_item.mean(), [over_items, *([welch(over_seeds)] if over_seeds else [])])


def arm_test(one: np.ndarray, other: np.ndarray) -> Estimate:
    """Test one training arm less another, paired by item and by seed."""
    result = mean_test(one - other)
    return result if len(one) > 1 else result.flagged("one seed an arm")


def welch_test(one: np.ndarray, other: np.ndarray) -> Estimate:
    """Test the mean of some runs less that of others."""
    return from_components(one.mean() - other.mean(), [welch([of_mean(one), of_mean(other)])])


def clustered_test(clusters: Sequence[np.ndarray]) -> Estimate:
    """Test the mean of all columns of some (seeds, columns) tables, with tables and seeds as crossed random factors."""
    sums, sizes = np.stack([one.sum(1) for one in clusters], 1), np.array([one.shape[1] for one in clusters])
    mean = sums.mean(0).sum() / sizes.sum()
    return mean_test(mean + (sums - mean * sizes) / sizes.mean())


def group_test(one: Units, other: Units) -> Estimate:
    """Test one group's mean less another's."""
    return weighted_test([(1, one), (-1, other)])


def weighted_test(groups: Sequence[tuple[float, Units]]) -> Estimate:
    """Test a weighted sum of groups' means. With no unit in two groups and one seed, it is Welch's test.

    The variance is the jackknife's over units, so a unit that is in several groups counts once.
    """
    if not all(group for _, group in groups):
        return Estimate(flag="no data")
    influence: dict[str, float] = {}
    by_seed, parts = np.zeros(len(next(iter(groups[0][1].values())))), []
    for weight, group in groups:
        values = weight * np.array(list(group.values()))  # (units, seeds)
        by_seed += values.mean(0)
        parts.append(of_mean(values.mean(1)))
        deviations = (values.mean(1) - values.mean()) / math.sqrt(max(len(group) * (len(group) - 1), 1))
        for unit, deviation in zip(group, deviations, strict=True):
            influence[unit] = influence.get(unit, 0) + deviation
    over_units = (sum(value**2 for value in influence.values()), min(welch(parts)[1], len(influence) - 1))
    return from_components(by_seed.mean(), [over_units, *([of_mean(by_seed)] if len(by_seed) > 1 else [])])


def bootstrap(statistic: Callable[..., np.ndarray], *tables: np.ndarray) -> Estimate:
    """Give a statistic's percentile interval over units and seeds.

    Each table is (seeds, units). `statistic` gets their seed means as (samples, units), and gives one value a sample.
    """
    units = tables[0].shape[1]
    if units < 4:
        return Estimate(flag="too few units for an interval")
    random = np.random.default_rng(0)
    chosen = random.integers(units, size=(BOOTSTRAP_SAMPLES, units))
    means = [table[random.integers(len(table), size=(BOOTSTRAP_SAMPLES, len(table)))].mean(1) for table in tables]
    with np.errstate(invalid="ignore", divide="ignore"):
        estimate = float(statistic(*(table.mean(0)[None] for table in tables))[0])
        samples = statistic(*(np.take_along_axis(mean, chosen, 1) for mean in means))
    samples = samples[np.isfinite(samples)]
    if not math.isfinite(estimate) or len(samples) < BOOTSTRAP_SAMPLES / 2:
        return Estimate(flag="no variation")
    low, high = np.quantile(samples, [ALPHA / 2, 1 - ALPHA / 2])
    tail = min((samples <= ROUNDING).sum(), (samples >= -ROUNDING).sum())
    return Estimate(estimate, float(low), float(high), min(2 * (tail + 1) / (len(samples) + 1), 1.0))


def holm(p: np.ndarray) -> np.ndarray:
    """Adjust p values by Holm's method. A missing p is no test, and stays missing."""
    adjusted, tested = np.full(len(p), np.nan), np.flatnonzero(np.isfinite(p))
    rising = tested[np.argsort(p[tested])]
    adjusted[rising] = np.maximum.accumulate(p[rising] * np.arange(len(rising), 0, -1)).clip(max=1)
    return adjusted
