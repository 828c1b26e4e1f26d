"""`rearing.lmer`."""

import re
import warnings

import numpy as np
import pandas as pd
from scipy.special import stdtr

from rearing.errors import RearingError
from rearing.stats.formula import Matrices, matrices, variables
from rearing.stats.mixed import NOT_CONVERGED, NOT_IDENTIFIED, SINGULAR, fit_matrices


def lmer(formula: str, data: pd.DataFrame, *, reml: bool = True) -> pd.DataFrame:
    """Fit a linear mixed model, given in lme4's syntax: `rt ~ surprisal + (1 + surprisal | participant) + (1 | item)`.

    Gives `term, estimate, se, df, p` for each fixed effect, with Satterthwaite's degrees of freedom. A singular fit,
    one that did not converge, and dropped rows or terms each get a warning, and an entry in the table's `attrs`.
    """
    rows = data[variables(formula, data)].dropna().reset_index(drop=True)
    if rows.empty:
        raise RearingError(f"No row has each of {', '.join(rows.columns)}.")
    design = matrices(formula, rows.apply(_as_in_r))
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


def _as_in_r(column: pd.Series) -> pd.Series:
    """The reference level is the first that occurs of a categorical's, and otherwise the first in the alphabet."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.remove_unused_categories()
    column = column.infer_objects()
    if pd.api.types.is_bool_dtype(column):
        column = column.map({False: "FALSE", True: "TRUE"})
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("int64" if pd.api.types.is_integer_dtype(column) else float)
    column = column.astype(str)
    return column.astype(pd.CategoricalDtype(sorted(column.unique(), key=lambda text: (text.lower(), text.swapcase()))))


def _name_in_r(term: str) -> str:
    return (
        "(Intercept)" if term == "Intercept" else re.sub(r"\[(?:T\.)?(.*?)\](?=:|$)", r"\1", term).replace(" ** ", "^")
    )


def _require_random_effects(design: Matrices) -> None:
    if not design.random:
        raise RearingError("The formula has no random effect, such as (1 | item).")
    for effects in design.random:
        if not effects.levels.max():
            raise RearingError(f"{effects.group} has one level, and a grouping needs several.")
        if effects.size >= len(design.response):
            raise RearingError(
                f"{len(design.response):,} rows cannot tell {effects.size:,} random effects by {effects.group} from "
                "the residual. Leave out a slope, or that grouping."
            )


def _refuse_numbers_as_text(rows: pd.DataFrame, design: Matrices) -> None:
    """One stray cell turns a predictor into a factor with a level for each value."""
    for name in rows.select_dtypes(exclude=["number", "category", "bool"]):
        values = pd.Series(rows[name].astype(str).unique())
        numeric = pd.to_numeric(values.str.replace(",", "."), errors="coerce").notna()
        if numeric.sum() > 10 and design.fixed.columns.str.startswith(f"{name}[").any():
            raise RearingError(
                f"{name} holds numbers as text, such as {values[numeric.argmin()]!r}. Convert it with pd.to_numeric, "
                f"or write factor({name}) if its values are labels."
            )
