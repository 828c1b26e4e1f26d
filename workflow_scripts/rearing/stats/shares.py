"""Intervals for accuracies, which must not shrink to a point when each item comes out the same way."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtr, stdtrit

from rearing.stats.estimates import ALPHA, ROUNDING, Estimate, crossed, joint_freedom, of_mean, welch


def share_test(correct: np.ndarray, chance: float = math.nan) -> Estimate:
    """Give Wilson's interval for the share of (seeds, items) that is correct, and the score test against `chance`.

    With several seeds, it counts as many items as would alone give the variance over seeds and items.
    """
    correct = np.atleast_2d(np.asarray(correct, float))
    if not correct.size or np.isnan(correct).any():
        return Estimate(flag="no data")
    share, count, freedom = float(correct.mean()), float(correct.shape[1]), math.inf
    components = crossed(correct.mean(0), correct)
    if len(correct) > 1 and count > 1 and (variance := sum(part for part, _ in components)) > ROUNDING**2:
        count, freedom = min(share * (1 - share) / variance, correct.size), joint_freedom(components)
    return _wilson(share, count, freedom, chance)


def mean_share_test(groups: Sequence[np.ndarray]) -> Estimate:
    """Give Wilson's interval for the mean of fixed groups' shares, such as paradigms'. Each is (seeds, items)."""
    share = float(np.mean([group.mean() for group in groups]))
    sizes = np.array([group.shape[1] for group in groups])
    count, freedom = len(groups) ** 2 / (1 / sizes).sum(), math.inf  # the items of one group that would tell as much
    if sizes.min() > 1:
        within = [crossed(group.mean(0), group)[0] for group in groups]
        components = [welch([(variance / len(groups) ** 2, items) for variance, items in within])]
        by_seed = np.mean([group.mean(1) for group in groups], axis=0)
        components += [of_mean(by_seed)] * (len(by_seed) > 1)
        if (variance := sum(part for part, _ in components)) > ROUNDING**2:
            count, freedom = share * (1 - share) / variance, joint_freedom(components)
    return _wilson(share, count, freedom, math.nan)


def _wilson(share: float, count: float, freedom: float, chance: float) -> Estimate:
    slack = float(stdtrit(freedom, 1 - ALPHA / 2)) ** 2 / count
    centre = (share + slack / 2) / (1 + slack)
    reach = math.sqrt(slack * share * (1 - share) + slack**2 / 4) / (1 + slack)
    p = 2 * stdtr(freedom, -abs(share - chance) / math.sqrt(chance * (1 - chance) / count))
    return Estimate(share, max(centre - reach, 0), min(centre + reach, 1), float(p))


def above_chance(correct: np.ndarray, chance: float) -> Estimate:
    found = share_test(correct, chance)
    return found._replace(estimate=found.estimate - chance, low=found.low - chance, high=found.high - chance)


def of_two_shares(difference: Estimate, items: int) -> Estimate:
    """Widen a difference of accuracies that is the same in each item: as many could differ as Wilson's bound allows."""
    if difference.high - difference.low > ROUNDING or math.isnan(difference.low):
        return difference
    unseen, found = share_test(np.zeros(items)).high, difference.estimate
    p = min(2 * 0.5**items, 1) if difference.sign else 1.0  # the sign test's
    return difference._replace(low=found - unseen * (1 + found), high=found + unseen * (1 - found), p=p)
