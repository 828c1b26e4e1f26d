"""`rearing.lmer`."""

import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr

from rearing.errors import RearingError, suggest
from rearing.stats.expressions import columns_in
from rearing.stats.factors import Factor
from rearing.stats.formula import Formula, Matrices, read_formula
from rearing.stats.mixed import NOT_CONVERGED, NOT_IDENTIFIED, SINGULAR, fit_matrices
from rearing.stats.terms import Variables, plain_name


def lmer(
    formula: str, data: pd.DataFrame, *, reml: bool = True, contrasts: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Fit a linear mixed model, given in lme4's syntax: `rt ~ surprisal + (1 + surprisal | participant) + (1 | item)`.

    Gives `term, estimate, se, df, p` for each fixed effect, with Satterthwaite's degrees of freedom. A singular fit,
    one that did not converge, and dropped rows or terms each get a warning, and an entry in the table's `attrs`.
    `contrasts` gives a factor another coding than treatment contrasts, as in `{"cue": "contr.sum"}`.
    """
    read, used = read_formula(formula), data[list(dict.fromkeys(columns_in(formula, data)))].reset_index(drop=True)
    variables = Variables(used.apply(_plainly_typed), used.notna().all(axis=1).to_numpy(), contrasts or {})
    if (rows := variables.rows).empty:
        raise RearingError(f"No row has each of {', '.join(rows.columns)}.")
    for name in variables.contrasts.keys() - (predictors := set(map(plain_name, read.predictors))):
        raise RearingError(f"contrasts: the formula has no predictor {name!r}. {suggest(name, sorted(predictors))}")
    _require_several_levels(read, variables)
    design = read.matrices(variables)
    _require_random_effects(design)
    _refuse_numbers_as_text(rows, design)
    fit = fit_matrices(design, reml=reml)
    if fit.status == NOT_IDENTIFIED:
        raise RearingError(f"{len(rows)} rows cannot give {design.fixed.shape[1]} fixed effects.")
    table = pd.DataFrame({"estimate": fit.coefficients, "se": fit.errors, "df": fit.freedom})
    table["p"] = 2 * stdtr(table["df"], -np.abs(table["estimate"] / table["se"]))
    table = table.rename(index=_name_in_r).rename_axis("term").reset_index()
    table.attrs = {
        "singular": fit.status == SINGULAR,
        "converged": fit.status != NOT_CONVERGED,
        "observations": len(rows),
        "dropped_rows": len(data) - len(rows),
        "dropped_terms": list(map(_name_in_r, fit.aliased)),
    }
    for applies, message in (
        (fit.status == SINGULAR, "The fit is singular: a variance is estimated as 0, or a correlation as 1 or -1."),
        (fit.status == NOT_CONVERGED, "The fit did not converge. Simplify the random effects."),
        (len(rows) < len(data), f"{len(data) - len(rows):,} of {len(data):,} rows lack a value, and were dropped."),
        (fit.aliased, f"Dropped, since the other terms determine them: {', '.join(table.attrs['dropped_terms'])}."),
    ):
        if applies:
            warnings.warn(message, stacklevel=2)
    return table


def _plainly_typed(column: pd.Series) -> pd.Series:
    """Give numbers or truth values where Python's objects are those, and else a categorical or text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    kind = pd.api.types.infer_dtype(column)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        return pd.to_numeric(column) if column.dtype == object else column
    return column.astype("boolean" if kind == "boolean" else "str")


def _name_in_r(term: str) -> str:
    return "(Intercept)" if term == "Intercept" else re.sub(r"\[(?:T\.)?(.*?)\](?=:|$)", r"\1", term)


def _require_several_levels(formula: Formula, variables: Variables) -> None:
    for name in formula.predictors:
        if isinstance(value := variables.value(name), Factor) and len(value.levels) < 2:
            raise RearingError(
                f"{name} has only the level {value.levels[0]!r} in the {len(variables.rows):,} rows that have each "
                "value, so its effect cannot be estimated. Check the data, or leave it out of the formula."
            )


def _require_random_effects(design: Matrices) -> None:
    if not design.random:
        raise RearingError("The formula has no random effect, such as (1 | item).")
    for effects in design.random:
        if not effects.levels.max():
            raise RearingError(f"{effects.group} has one level, and a grouping needs several.")
        if not effects.columns.any():
            raise RearingError(f"A random slope by {effects.group} is 0 in each row. Leave it out.")
        if effects.size >= len(design.response):
            raise RearingError(
                f"{len(design.response):,} rows cannot tell {effects.size:,} random effects by {effects.group} from "
                "the residual. Leave out a slope, or that grouping."
            )


def _refuse_numbers_as_text(rows: pd.DataFrame, design: Matrices) -> None:
    """Refuse a numeric predictor with a stray cell, which would make it a factor with a level for each value."""
    for name in rows.select_dtypes(exclude=["number", "category", "bool", "boolean"]):
        values = pd.Series(rows[name].astype(str).unique())
        numeric = pd.to_numeric(values.str.replace(",", "."), errors="coerce").notna()
        if numeric.sum() > 10 and design.fixed.columns.str.startswith(f"{name}[").any():
            raise RearingError(
                f"{name} holds numbers as text, such as {values[numeric.argmin()]!r}. Convert it with pd.to_numeric, "
                f"or write factor({name}) if its values are labels."
            )
