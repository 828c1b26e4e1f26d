"""A declared contrast, as a value for each seed and item and as a mixed model."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError, suggest
from rearing.io.tables import column_key
from rearing.stats.accuracy import judge_items, judge_suite
from rearing.stats.mixed import Fit, fit_mixed
from rearing.study.data import Model
from rearing.study.settings import Contrast
from rearing.suites.formula import check_formula


class Outcome(NamedTuple):
    measure: str  # bits, or accuracy
    values: pd.DataFrame  # seeds by items
    cells: pd.DataFrame | None = None  # for the mixed model: item, y, and x0, x1, ... as -1/2 and +1/2
    factors: tuple[str, ...] = ()

    def fit(self) -> Fit | None:
        """With this coding the last term is the contrast itself. Items have a slope for each of the others."""
        if self.cells is None:
            return None
        names = {f"x{index}": factor for index, factor in enumerate(self.factors)}
        slopes = [":".join(term) for size in range(1, len(names)) for term in combinations(names, size)]
        formula = f"y ~ {' * '.join(names)} + ({' + '.join(['1', *slopes])} || item)"
        return fit_mixed(formula, self.cells.groupby(["item", *names])["y"].mean().reset_index()).renamed(names)


def _rows_with(name: str, rows: pd.DataFrame, column: str, levels: tuple[str, ...]) -> pd.DataFrame:
    if column not in rows:
        raise RearingError(
            f"The contrast {name} names no factor {column!r} of its suite. {suggest(column, rows.columns)}"
        )
    for level in set(levels) - set(present := rows[column].unique()):
        raise RearingError(f"The contrast {name} finds no {column} {level!r}. {suggest(level, map(str, present))}")
    return rows[rows[column].isin(levels)]


def selected_rows(name: str, contrast: Contrast, model: Model) -> pd.DataFrame:
    rows = model.scores(contrast.suite, model.bos("robust"))
    for factor, level in contrast.where.items():
        rows = _rows_with(name, rows, column_key(factor), (level,))
    return rows


def outcome(name: str, contrast: Contrast, model: Model) -> Outcome:
    rows = selected_rows(name, contrast, model)
    if contrast.formula or contrast.predictions:
        if contrast.formula:
            check_formula(contrast.formula, set(rows["condition"]), rows["region_number"].max(), f"The contrast {name}")
        judged = {
            seed: judge_items(some, [contrast.formula])
            if contrast.formula
            else judge_suite(some, model.predictions(contrast.suite))
            for seed, some in rows.groupby("seed")
        }
        return Outcome(
            "accuracy",
            pd.DataFrame({seed: items.set_index("item")["correct"] for seed, items in judged.items()})
            .dropna()
            .T.astype(float),
        )
    if contrast.regions:
        rows = _rows_with(
            name, rows.assign(region=rows["region"].map(column_key)), "region", tuple(map(column_key, contrast.regions))
        )
    factors = (
        {"condition": contrast.pair} if contrast.pair else {column_key(k): v for k, v in contrast.interaction.items()}
    )
    for factor, levels in factors.items():
        rows = _rows_with(name, rows, factor, levels)
    codes = {
        f"x{i}": np.where(rows[factor] == levels[1], 0.5, -0.5) for i, (factor, levels) in enumerate(factors.items())
    }
    keys = ["seed", "item", *codes]
    coded = rows[["seed", "item", "condition", "surprisal"]].assign(**codes)
    # A factor that the contrast does not name is averaged over.
    cells = (
        coded.groupby([*keys, "condition"])["surprisal"]
        .sum(skipna=False)
        .groupby(keys)
        .mean()
        .rename("y")
        .reset_index()
    )
    sizes = (
        cells.dropna().groupby(["seed", "item"]).size().reindex(cells.set_index(["seed", "item"]).index, fill_value=0)
    )
    if (short := sizes[sizes < 2 ** len(codes)]).size:
        raise RearingError(
            f"The contrast {name} needs each cell of {' by '.join(factors)}, and item {short.index[0][1]} lacks one."
        )
    signed = cells["y"] * np.sign(cells[list(codes)]).prod(axis=1)
    return Outcome("bits", signed.groupby([cells["seed"], cells["item"]]).sum().unstack("item"), cells, tuple(factors))
