"""Linear mixed models through mixedlm, with a status that says how far to trust each fit."""

import math
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular

from rearing.stats.estimates import ROUNDING, Estimate, from_components
from rearing.stats.formula import Matrices, RandomEffects, read_formula
from rearing.stats.terms import Variables

if TYPE_CHECKING:  # It takes a second to import, and most jobs fit nothing.
    from mixedlm.models.lmer import LmerResult

CLEAN, SINGULAR, NOT_CONVERGED, NOT_IDENTIFIED = "ok", "singular", "not converged", "not identified"
NEARLY_ALIKE = 0.8  # the cosine between two columns


@dataclass(frozen=True)
class Fit:
    status: str
    observations: int
    coefficients: Mapping[str, float] = field(default_factory=dict)
    errors: Mapping[str, float] = field(default_factory=dict)
    freedom: Mapping[str, float] = field(default_factory=dict)
    aliased: tuple[str, ...] = ()  # terms that those before them determine, and that were left out

    def __getitem__(self, term: str) -> Estimate:
        """Give a term's estimate. A singular fit counts: it only has a variance of 0, or a correlation of 1."""
        if term not in self.coefficients:
            return Estimate(flag=f"the fit is {NOT_IDENTIFIED}")
        result = from_components(self.coefficients[term], [(self.errors[term] ** 2, self.freedom[term])])
        return result.flagged(f"the fit is {NOT_CONVERGED}") if self.status == NOT_CONVERGED else result

    def renamed(self, names: Mapping[str, str]) -> "Fit":
        coefficients, errors, freedom = (
            {":".join(names.get(part, part) for part in term.split(":")): value for term, value in some.items()}
            for some in (self.coefficients, self.errors, self.freedom)
        )
        return replace(self, coefficients=coefficients, errors=errors, freedom=freedom)

    def rows(self, **labels: object) -> list[dict[str, object]]:
        shared = {"observations": self.observations, "status": self.status}
        rows: list[dict[str, object]] = []
        for term, error in self.errors.items():
            estimate, low, high, p, _ = self[term]
            found = {"estimate": estimate, "se": error, "low": low, "high": high, "p": p, **shared}
            freedom = self.freedom[term] if math.isfinite(self.freedom[term]) else math.nan
            rows.append({**labels, "term": term, **found, "df": freedom})
        return rows or [{**labels, "term": "", **shared}]


def _independent(fixed: pd.DataFrame) -> list[str]:
    """List the terms that add something to those before them."""
    basis = np.empty((len(fixed), 0))
    kept: list[str] = []
    for term in fixed:
        rest = column = fixed[term].to_numpy()
        for _ in range(2):  # Once leaves rounding errors that can pass for a new direction.
            rest = rest - basis @ (basis.T @ rest)
        if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(column):
            basis, kept = np.column_stack([basis, rest / np.linalg.norm(rest)]), [*kept, str(term)]
    return kept


def _orthogonal(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Give orthogonal columns of size 1 with the same span, and the matrix that turns their effects into the old ones'.

    An uncentred predictor, such as a year, is so like the intercept that the optimum and its curvature get lost in
    rounding. On these columns the model is the same, whatever the origin and the units of the data.
    """
    basis, triangle = np.linalg.qr(columns)
    factors = np.sign(triangle.diagonal()) * math.sqrt(len(columns))
    return basis * factors, solve_triangular(triangle, np.diag(factors))


def fit_matrices(design: Matrices, *, reml: bool = True, wald: bool = False) -> Fit:
    """Fit a model, by least squares if it has no random effect. `wald` gives z tests, in place of Satterthwaite's t."""
    y, terms = design.response, _independent(design.fixed)
    if not 0 < len(terms) < len(y):
        return Fit(NOT_IDENTIFIED, len(y))
    x, to_terms = _orthogonal(design.fixed[terms].to_numpy())
    coefficients = x.T @ y / len(y)
    residual = y - x @ coefficients
    spread = math.sqrt(residual @ residual / (len(y) - len(terms)))
    covariance: np.ndarray = np.eye(len(terms)) / len(y)
    status = CLEAN
    freedom = np.full(len(terms), math.inf if wald else len(y) - len(terms))
    if design.random and spread > ROUNDING * math.sqrt(y @ y / len(y)):
        result = _optimised(residual / spread, x, design, reml)
        coefficients, covariance = coefficients + spread * result.beta, result.vcov()
        status = NOT_CONVERGED if not result.converged else SINGULAR if result.isSingular() else CLEAN
        freedom = freedom if wald else _satterthwaite(result, to_terms, len(y) - len(terms))
    parts = (to_terms @ coefficients, spread * np.sqrt(_variances(to_terms, covariance)), freedom)
    found = [dict(zip(terms, map(float, part), strict=True)) for part in parts]
    return Fit(status, len(y), found[0], found[1], found[2], tuple(design.fixed.columns.difference(terms, sort=False)))


def _variances(contrasts: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return ((contrasts @ covariance) * contrasts).sum(1)


def _satterthwaite(result: "LmerResult", contrasts: np.ndarray, residual_freedom: int) -> np.ndarray:
    """Give the degrees of freedom of each row of `contrasts`. mixedlm's own function takes single coefficients only."""
    from mixedlm.inference.ddf import _vcov_derivatives

    gradients, of_parameters = _vcov_derivatives(result)
    changes = np.column_stack([_variances(contrasts, gradient) for gradient in gradients])
    uncertainty = _variances(changes / _variances(contrasts, result.vcov())[:, None], of_parameters)
    return (2 / (uncertainty + 2 / residual_freedom)).clip(1, residual_freedom)


def _optimised(y: np.ndarray, x: np.ndarray, design: Matrices, reml: bool) -> "LmerResult":
    """Fit with mixedlm on finished columns, since its own formulas have no functions, and number a factor's levels."""
    import mixedlm

    columns: dict[str, np.ndarray] = {f"x{index}": column for index, column in enumerate(x.T)}
    terms = list(columns)
    blocks = []
    for number, effects in enumerate(design.random):
        independent = effects.columns[:, list(map(int, _independent(pd.DataFrame(effects.columns))))]
        blocks.append(effects._replace(columns=_orthogonal(independent)[0]))
        own = {f"z{number}_{index}": column for index, column in enumerate(blocks[-1].columns.T)}
        columns |= own | {f"g{number}": effects.levels}
        terms.append(f"(0 + {' + '.join(own)} | g{number})")
    fit = partial(mixedlm.lmer, f"y ~ 0 + {' + '.join(terms)}", pd.DataFrame(columns | {"y": y}), REML=reml)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # What it warns of goes into the status.
        fits = [first := fit()]
        fits += [fit(start=start) for start in _other_starts(blocks, first.theta)]
    return min(fits, key=lambda one: one.deviance)


def _other_starts(blocks: list[RandomEffects], found: np.ndarray) -> Iterator[np.ndarray]:
    """Yield more starting points. With an uncentred z, (1 + z || person) has an optimum where two variances cancel."""
    places = np.cumsum([0, *(math.comb(block.columns.shape[1] + 1, 2) for block in blocks)])
    for (one, first), (other, second) in combinations(enumerate(blocks), 2):
        likeness = abs(np.mean(first.columns[:, 0] * second.columns[:, 0]))
        if first.group == second.group and NEARLY_ALIKE < likeness < 1 - ROUNDING:
            for size in (1, 10):
                start = found.copy()
                start[places[[one, other]]] = size / math.sqrt(1 - likeness**2)
                yield start


def fit_mixed(formula: str, data: pd.DataFrame, *, reml: bool = True, wald: bool = False) -> Fit:
    """Fit a study's own formula, in lme4's syntax, without the random effects that the design cannot show."""
    if data.empty:
        return Fit(NOT_IDENTIFIED, 0)
    numeric = data.astype(dict.fromkeys(data.select_dtypes("bool"), float))
    design = read_formula(formula).matrices(Variables(numeric))
    shown = [one for one in design.random if one.levels.max() > 0 and one.size < len(data) and one.columns.any()]
    if design.random and not shown:
        return Fit(NOT_IDENTIFIED, len(data))
    fit = fit_matrices(design._replace(random=shown), reml=reml, wald=wald)
    return Fit(NOT_IDENTIFIED, len(data)) if fit.aliased else fit


def without_aliased(terms: list[str], data: pd.DataFrame) -> list[str]:
    """Keep the numeric columns that add something to an intercept and to those before them."""
    return _independent(data[terms].assign(**{"": 1.0})[["", *terms]].astype(float))[1:]
