"""Linear mixed models through statsmodels, with retries, and with a status that says how far to trust each fit."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import patsy
from scipy import sparse
from statsmodels.regression.mixed_linear_model import MixedLM, MixedLMParams, VCSpec

from rearing.stats.estimates import Estimate, from_components, wald

CLEAN = "ok"


class Attempt(NamedTuple):
    optimizers: tuple[str, ...] | None  # None is statsmodels' own choice
    from_moments: bool


# Moment estimates are exact for a balanced design, so the first attempt seldom takes a step.
ATTEMPTS = (Attempt(("bfgs",), True), Attempt(("lbfgs",), False), Attempt(("powell",), True))
STATSMODELS_DEFAULT = Attempt(None, False)


@dataclass(frozen=True)
class Fit:
    coefficients: Mapping[str, float]
    errors: Mapping[str, float]
    status: str  # ok, singular, not converged or not identified
    observations: int
    freedom: float = math.inf

    def __getitem__(self, term: str) -> Estimate:
        if term not in self.coefficients:
            return Estimate(flag=f"the fit is {self.status}" if self.status != CLEAN else "no data")
        result = from_components(self.coefficients[term], [(self.errors[term] ** 2, self.freedom)])
        return result if self.status == CLEAN else result.flagged(f"the fit is {self.status}")

    def rows(self, **labels: object) -> list[dict[str, object]]:
        shared = {"observations": self.observations, "status": self.status}
        rows: list[dict[str, object]] = []
        for term, error in self.errors.items():
            estimate, low, high, p, _ = wald(self.coefficients[term], error)
            rows.append(
                {**labels, "term": term, "estimate": estimate, "se": error, "low": low, "high": high, "p": p, **shared}
            )
        return rows or [{**labels, "term": "", **shared}]


class _Solution(NamedTuple):
    deviance: float
    coefficients: np.ndarray
    errors: np.ndarray


class _Problem:
    """Generalised least squares at given variance ratios.

    statsmodels takes its standard errors from the Hessian of all parameters, which breaks down at a variance of 0.
    These are conditional on the variances, as lme4's are, and the deviance lets attempts be compared.
    """

    def __init__(self, y: np.ndarray, x: np.ndarray, blocks: list[sparse.csr_array], reml: bool) -> None:
        self.y, self.x, self.blocks, self.reml = y, x, blocks, reml
        z, xy = sparse.hstack(blocks), np.column_stack([x, y])
        self.zz, self.zxy, self.xyxy = (z.T @ z).toarray(), z.T @ xy, xy.T @ xy

    def solve(self, ratios: np.ndarray) -> _Solution:
        scale = np.repeat(np.sqrt(ratios), [block.shape[1] for block in self.blocks])
        inner, cross = scale[:, None] * self.zz * scale + np.eye(len(scale)), scale[:, None] * self.zxy
        whitened = self.xyxy - cross.T @ np.linalg.solve(inner, cross)
        xx, xy = whitened[:-1, :-1], whitened[:-1, -1]
        coefficients = np.linalg.solve(xx, xy)
        freedom = len(self.y) - self.reml * len(xx)
        variance = max(whitened[-1, -1] - coefficients @ xy, 1e-300) / freedom
        deviance = freedom * math.log(variance) + np.linalg.slogdet(inner)[1] + self.reml * np.linalg.slogdet(xx)[1]
        return _Solution(deviance, coefficients, np.sqrt(variance * np.linalg.inv(xx).diagonal()))

    def moments(self) -> np.ndarray:
        """Each random effect's variance over the residual's, by one-way analyses of the least-squares residuals."""
        residual = self.y - self.x @ np.linalg.lstsq(self.x, self.y)[0]
        between = []
        for block in self.blocks:
            sizes = block.power(2).sum(0).clip(min=1e-12)
            means = block.T @ residual / sizes
            residual = residual - block @ means
            between.append((means.var(ddof=1), sizes.mean()))
        spent = self.x.shape[1] + sum(block.shape[1] - 1 for block in self.blocks)
        within = max(residual @ residual / max(len(self.y) - spent, 1), 1e-12)
        return np.array([variance / within - 1 / size for variance, size in between]).clip(0.01, 1e8)

    def optimise(self, attempt: Attempt) -> tuple[np.ndarray, bool]:
        """The variance ratios that statsmodels finds, and whether it converged."""
        simple = len(self.blocks) == 1
        if simple:
            model = MixedLM(self.y, self.x, groups=self.blocks[0].indices)
        else:  # Crossed effects are variance components of one group that holds all the data.
            names = [str(number) for number in range(len(self.blocks))]
            columns = [[list(map(str, range(block.shape[1])))] for block in self.blocks]
            components = VCSpec(names, columns, [[block.toarray()] for block in self.blocks])
            model = MixedLM(self.y, self.x, groups=np.zeros(len(self.y)), exog_vc=components)
        start = None
        if attempt.from_moments:
            ratios = self.moments()
            parts = {"cov_re": ratios[None]} if simple else {"cov_re": np.zeros((0, 0)), "vcomp": ratios}
            start = MixedLMParams.from_components(np.zeros(self.x.shape[1]), **parts)
        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore")  # What they warn of is worked out here, and goes into the status.
            result = model.fit(start, self.reml, method=attempt.optimizers and list(attempt.optimizers))
        found = result.params_object
        return (found.cov_re.ravel() if simple else found.vcomp).clip(min=0), bool(result.converged)


def _design(formula: str, data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray, list[str]]:
    y, x = patsy.dmatrices(formula, data, eval_env=patsy.EvalEnvironment([{}]), NA_action="raise")
    return np.asarray(y)[:, 0], np.asarray(x), x.design_info.column_names


def _identified(x: np.ndarray) -> bool:
    return len(x) > x.shape[1] and np.linalg.matrix_rank(x) == x.shape[1]


def fit_mixed(
    formula: str,
    data: pd.DataFrame,
    intercepts: Sequence[str] = ("item",),
    slopes: Mapping[str, str] | None = None,
    *,
    reml: bool = True,
    attempts: Sequence[Attempt] = ATTEMPTS,
) -> Fit:
    """Random intercepts for the given columns, crossed, and uncorrelated slopes as {group: numeric column}.

    The formula is the project's own: a user's text is never put into one.
    """
    y, x, terms = _design(formula, data)
    blocks = []
    for group, weights in [
        *((name, np.ones(len(y))) for name in intercepts),
        *((g, data[c]) for g, c in (slopes or {}).items()),
    ]:
        codes, levels = pd.factorize(data[group])
        if 1 < len(levels) < len(y):
            blocks.append(sparse.csr_array((np.asarray(weights, float), (np.arange(len(y)), codes))))
    if not blocks or not _identified(x):
        return Fit({}, {}, "not identified", len(y))
    problem = _Problem(y, x, blocks, reml)
    found: list[tuple[_Solution, str]] = []
    for attempt in attempts:
        try:
            ratios, converged = problem.optimise(attempt)
            solution, status = problem.solve(ratios), CLEAN if converged else "not converged"
            # An optimiser only creeps towards a variance of 0, so each is also tried at exactly 0.
            for number in range(len(ratios)):
                reduced = np.where(np.arange(len(ratios)) == number, 0, ratios)
                if (boundary := problem.solve(reduced)).deviance <= solution.deviance + 1e-8:
                    ratios, solution, status = reduced, boundary, "singular"
        except (np.linalg.LinAlgError, ValueError):
            continue
        found.append((solution, status))
        if status == CLEAN and solution.deviance <= min(other.deviance for other, _ in found) + 1e-6:
            found = found[-1:]
            break
    if not found:
        return Fit({}, {}, "not converged", len(y))
    best, status = min(found, key=lambda pair: pair[0].deviance)
    return Fit(
        dict(zip(terms, best.coefficients, strict=True)), dict(zip(terms, best.errors, strict=True)), status, len(y)
    )


def fit_linear(formula: str, data: pd.DataFrame) -> Fit:
    """Ordinary least squares."""
    from statsmodels.regression.linear_model import OLS

    if data.empty or not _identified((design := _design(formula, data))[1]):
        return Fit({}, {}, "not identified", len(data))
    y, x, terms = design
    result = OLS(y, x).fit()
    return Fit(
        dict(zip(terms, result.params, strict=True)),
        dict(zip(terms, result.bse, strict=True)),
        CLEAN,
        len(y),
        result.df_resid,
    )
