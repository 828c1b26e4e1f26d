"""Linear mixed models through mixedlm, with a status that says how far to trust each fit."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import mixedlm
import numpy as np
import pandas as pd
from mixedlm.inference.ddf import satterthwaite_df
from mixedlm.models.lmer import LmerResult

from rearing.stats.estimates import ROUNDING, Estimate, from_components
from rearing.stats.formula import Matrices, matrices

CLEAN, SINGULAR, NOT_CONVERGED, NOT_IDENTIFIED = "ok", "singular", "not converged", "not identified"


@dataclass(frozen=True)
class Fit:
    status: str
    observations: int
    coefficients: Mapping[str, float] = field(default_factory=dict)
    errors: Mapping[str, float] = field(default_factory=dict)
    freedom: Mapping[str, float] = field(default_factory=dict)
    aliased: tuple[str, ...] = ()  # terms that those before them determine, and that were left out

    def __getitem__(self, term: str) -> Estimate:
        """A singular fit counts: it has only estimated a variance as 0, or a correlation as 1."""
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
    """The terms that add something to those before them."""
    basis = np.empty((len(fixed), 0))
    kept: list[str] = []
    for term in fixed:
        rest = column = fixed[term].to_numpy()
        for _ in range(2):  # Once leaves rounding errors that can pass for a new direction.
            rest = rest - basis @ (basis.T @ rest)
        if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(column):
            basis, kept = np.column_stack([basis, rest / np.linalg.norm(rest)]), [*kept, str(term)]
    return kept


def _size(columns: np.ndarray) -> np.ndarray:
    return np.sqrt(np.square(columns).mean(0)).clip(min=1e-300)


def fit_matrices(design: Matrices, *, reml: bool = True, wald: bool = False) -> Fit:
    """With no random effect it is least squares. `wald` gives z tests, in place of Satterthwaite's t."""
    y, terms = design.response, _independent(design.fixed)
    if not 0 < len(terms) < len(y):
        return Fit(NOT_IDENTIFIED, len(y))
    # The optimizer gets each column at a size of 1, so that the units of the data do not matter.
    sizes = _size(design.fixed[terms].to_numpy())
    x = design.fixed[terms].to_numpy() / sizes
    coefficients = np.linalg.lstsq(x, y)[0]
    residual = y - x @ coefficients
    spread = math.sqrt(residual @ residual / (len(y) - len(terms)))
    errors, status = np.sqrt(np.linalg.inv(x.T @ x).diagonal()), CLEAN
    freedom = np.full(len(terms), math.inf if wald else len(y) - len(terms))
    if design.random and spread > ROUNDING * _size(y):
        result = _optimised(residual / spread, x, design, reml)
        coefficients, errors = coefficients + spread * result.beta, np.sqrt(result.vcov().diagonal())
        status = NOT_CONVERGED if not result.converged else SINGULAR if result.isSingular() else CLEAN
        freedom = freedom if wald else satterthwaite_df(result).df
    parts = (coefficients / sizes, spread * errors / sizes, freedom)
    found = [dict(zip(terms, map(float, part), strict=True)) for part in parts]
    return Fit(status, len(y), found[0], found[1], found[2], tuple(design.fixed.columns.difference(terms, sort=False)))


def _optimised(y: np.ndarray, x: np.ndarray, design: Matrices, reml: bool) -> LmerResult:
    """mixedlm's own formulas have no functions, and number a factor's levels. So it gets finished columns."""
    columns: dict[str, np.ndarray] = {f"x{index}": column for index, column in enumerate(x.T)}
    terms = list(columns)
    for number, effects in enumerate(design.random):
        scaled = effects.columns / _size(effects.columns)
        own = {f"z{number}_{index}": column for index, column in enumerate(scaled.T)}
        columns |= own | {f"g{number}": effects.levels}
        terms.append(f"(0 + {' + '.join(own)} | g{number})")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # What it warns of goes into the status.
        return mixedlm.lmer(f"y ~ 0 + {' + '.join(terms)}", pd.DataFrame(columns | {"y": y}), REML=reml)


def fit_mixed(formula: str, data: pd.DataFrame, *, reml: bool = True, wald: bool = False) -> Fit:
    """For a study's own formula, in lme4's syntax. Random effects that the design cannot show are left out."""
    if data.empty:
        return Fit(NOT_IDENTIFIED, 0)
    design = matrices(formula, data)
    shown = [one for one in design.random if one.levels.max() > 0 and one.size < len(data) and one.columns.any()]
    if design.random and not shown:
        return Fit(NOT_IDENTIFIED, len(data))
    fit = fit_matrices(design._replace(random=shown), reml=reml, wald=wald)
    return Fit(NOT_IDENTIFIED, len(data)) if fit.aliased else fit


def without_aliased(terms: list[str], data: pd.DataFrame) -> list[str]:
    """Of some numeric columns, those that add something to an intercept and to those before them."""
    return _independent(data[terms].assign(**{"": 1.0})[["", *terms]].astype(float))[1:]
