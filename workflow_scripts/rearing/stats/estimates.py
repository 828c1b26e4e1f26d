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


def from_components(estimate: float, components: Sequence[Component]) -> Estimate:
    """A t test whose degrees of freedom are the harmonic mean of the components', weighted by their variances.

    With one component it is Student's test. Satterthwaite's rule squares the weights, and with three seeds then
    rejects a true null hypothesis up to 8% of the time.
    """
    estimate = float(estimate)
    if math.isnan(estimate):
        return Estimate(flag="no data")
    if any(freedom < 1 for _, freedom in components):
        return Estimate(estimate, flag="too few units for an interval")
    variance = sum(part for part, _ in components)
    if math.sqrt(variance) <= ROUNDING:
        exact = estimate if abs(estimate) > ROUNDING else 0.0
        return Estimate(exact, exact, exact, float(exact == 0))
    freedom = 1 / max(sum(part / variance / freedom for part, freedom in components), 1e-12)
    p = 2 * stdtr(freedom, -abs(estimate) / math.sqrt(variance))
    reach = float(stdtrit(freedom, 1 - ALPHA / 2)) * math.sqrt(variance)
    return Estimate(estimate, estimate - reach, estimate + reach, float(p))


def wald(estimate: float, error: float) -> Estimate:
    return from_components(estimate, [(error**2, math.inf)])


def _of_mean(values: np.ndarray) -> Component:
    return (float(values.var(ddof=1)) / len(values), len(values) - 1) if len(values) > 1 else (0.0, 0)


def _crossed(by_item: np.ndarray, *tables: np.ndarray) -> Estimate:
    """The variance over each table's seeds, and that over items less the seed-by-item noise which both hold."""
    over_items, freedom = _of_mean(by_item)
    components = []
    for values in (table for table in tables if min(table.shape) > 1):
        seeds, items = values.shape
        residual = values - values.mean(0) - values.mean(1, keepdims=True) + values.mean()
        over_items -= (residual**2).sum() / ((seeds - 1) * (items - 1)) / values.size
        components.append(_of_mean(values.mean(1)))
    return from_components(by_item.mean(), [(max(over_items, 0), freedom), *components])


def mean_test(values: np.ndarray) -> Estimate:
    """The mean of (seeds, items), or of items alone, with seeds and items as crossed random factors."""
    values = np.atleast_2d(np.asarray(values, float))
    return _crossed(values.mean(0), values) if values.size else Estimate(flag="no data")


def model_test(one: np.ndarray, other: np.ndarray) -> Estimate:
    """One model less another, paired by item. Each is (seeds, items), and their seeds are unrelated."""
    return _crossed(one.mean(0) - other.mean(0), one, other)


def arm_test(one: np.ndarray, other: np.ndarray) -> Estimate:
    """One training arm less another, paired by item and by seed."""
    result = mean_test(one - other)
    return result if len(one) > 1 else result.flagged("one seed an arm")


def group_test(one: dict[str, np.ndarray], other: dict[str, np.ndarray]) -> Estimate:
    """One group's mean less another's. Each maps its units, such as verbs, to a value for each seed.

    The variance is the jackknife's over units, so a unit that is in both groups counts once.
    """
    if not one or not other:
        return Estimate(flag="no data")
    influence: dict[str, float] = {}
    by_seed = np.zeros(len(next(iter(one.values()))))
    for sign, group in ((1, one), (-1, other)):
        values = np.array(list(group.values()))  # (units, seeds)
        by_seed += sign * values.mean(0)
        deviations = (values.mean(1) - values.mean()) / math.sqrt(max(len(group) * (len(group) - 1), 1))
        for unit, deviation in zip(group, deviations, strict=True):
            influence[unit] = influence.get(unit, 0) + sign * deviation
    over_units = (sum(value**2 for value in influence.values()), min(len(one), len(other)) - 1)
    return from_components(by_seed.mean(), [over_units, *([_of_mean(by_seed)] if len(by_seed) > 1 else [])])


def bootstrap(statistic: Callable[..., np.ndarray], *tables: np.ndarray) -> Estimate:
    """A percentile interval over units and seeds.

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
    """A missing p is no test, and stays missing."""
    from statsmodels.stats.multitest import multipletests

    adjusted, tested = np.full(len(p), np.nan), np.isfinite(p)
    if tested.any():
        adjusted[tested] = multipletests(p[tested], method="holm")[1]
    return adjusted
