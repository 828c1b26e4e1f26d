"""Tests in a factorial design, with the run as the unit and items crossed with it. And their power."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import nctdtr, stdtrit

from rearing.stats.arrays import ALPHA_AT_A_LOOK
from rearing.stats.estimates import ALPHA, Component, Estimate, from_components, of_mean, welch

USUAL_POWER = 0.8

Part = tuple[np.ndarray, np.ndarray]  # a weight for each term, and the (runs, items) that it is taken of


class Factorial:
    def __init__(self, matrix: np.ndarray, looks: int = 1) -> None:
        """Take the design's matrix, as (runs, terms)."""
        self.matrix, self.solve, self.alpha = matrix, np.linalg.pinv(matrix), ALPHA_AT_A_LOOK[looks]
        self.freedom = len(matrix) - int(np.linalg.matrix_rank(matrix))

    def weights(self, contrast: np.ndarray) -> np.ndarray:
        """Give each run's weight in a contrast. They are missing if these runs cannot tell it from another."""
        weights = contrast @ self.solve
        return weights if np.allclose(weights @ self.matrix, contrast) else np.full(len(weights), np.nan)

    def _residuals(self, values: np.ndarray) -> np.ndarray:
        return values - self.matrix @ (self.solve @ values)

    def run_variance(self, values: np.ndarray) -> Component:
        """Give the variance of a run's mean over the items, once the edits are taken out."""
        squares = float((self._residuals(values.mean(1)) ** 2).sum())
        return squares / self.freedom if self.freedom else math.nan, self.freedom

    def test(self, contrast: np.ndarray, values: np.ndarray) -> Estimate:
        return self.test_of_sum([(contrast, values)])

    def test_of_sum(self, parts: Sequence[Part]) -> Estimate:
        """Test a sum of contrasts, each of which has items of its own."""
        weights = np.array([self.weights(contrast) for contrast, _ in parts])
        if np.isnan(weights).any():
            return Estimate(flag="too few runs")
        means = np.stack([values.mean(1) for _, values in parts], 1)  # (runs, parts)
        estimate, residuals = float((weights.T * means).sum()), self._residuals(means)
        if not self.freedom:
            return Estimate(estimate, flag="too few runs for an interval")
        over_runs = float(((weights @ weights.T) * (residuals.T @ residuals)).sum()) / self.freedom
        over_items = [self._over_items(w, values) for w, (_, values) in zip(weights, parts, strict=True)]
        found = from_components(estimate, [(over_runs, self.freedom), welch(over_items)], self.alpha)
        return found._replace(p=min(found.p * ALPHA / self.alpha, 1))

    def _over_items(self, weights: np.ndarray, values: np.ndarray) -> Component:
        """Give a contrast's variance over items, less the run-by-item noise, which the variance over runs holds too."""
        variance, freedom = of_mean(weights @ values)
        if not freedom:
            return 0.0, 0
        # The residuals' sum of squares, from the runs' products with each other, which is one pass over the items.
        products = values @ values.T - values.shape[1] * np.outer(means := values.mean(1), means)
        noise = max(np.trace(self._residuals(products)), 0) / (self.freedom * freedom)
        return max(variance - (weights**2).sum() * noise / values.shape[1], 0.0), freedom


def power(effect: float, error: float, freedom: int, alpha: float = ALPHA) -> float:
    """Give the chance that a t test finds an effect of this size, with its own sign."""
    missed = nctdtr(freedom, abs(effect) / error, stdtrit(freedom, 1 - alpha / 2))
    return 1.0 if math.isnan(missed) else 1 - float(missed)  # scipy gives up far in the tail


def smallest_effect(error: float, freedom: int, alpha: float = ALPHA) -> float:
    """Give the smallest effect that is found with the usual power."""
    from scipy.optimize import brentq

    return error * brentq(lambda size: power(size, 1, freedom, alpha) - USUAL_POWER, 0, 100)
