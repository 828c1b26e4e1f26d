"""A declared contrast, as a value for each seed and item and as a mixed model."""

import fnmatch
import math
from collections.abc import Iterator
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
    measure: str  # bits, slor or accuracy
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


def suites_of(contrast: Contrast, model: Model) -> list[str]:
    return fnmatch.filter(model.suites, contrast.suite) if contrast.has_several_suites else [contrast.suite]


def selected_rows(name: str, contrast: Contrast, model: Model) -> pd.DataFrame:
    tables = {suite: model.scores(suite, model.bos("robust"), or_pll=True) for suite in suites_of(contrast, model)}
    if contrast.has_several_suites:  # Each numbers its items afresh.
        tables = {suite: rows.assign(suite=suite, item=f"{suite}/" + rows["item"]) for suite, rows in tables.items()}
    rows = pd.concat(tables.values(), ignore_index=True)
    for factor, levels in contrast.narrowed_to.items():
        rows = _rows_with(name, rows, column_key(factor), levels)
    return rows


def by_level(name: str, contrast: Contrast, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    if not (factors := list(map(column_key, contrast.groups))):
        return
    for factor in factors:
        _rows_with(name, rows, factor, ())
    yield from ((" ".join(map(str, levels)).strip(), some) for levels, some in rows.groupby(factors, sort=False))


def can_measure(contrast: Contrast, rows: pd.DataFrame) -> bool:
    """SLOR needs the frequencies of the model's own corpus, which a pretrained one does not come with."""
    return contrast.measure != "slor" or "unigram_surprisal" in rows


def _as_slor(rows: pd.DataFrame, bos: bool) -> pd.DataFrame:
    """Each region's part of its sentence's SLOR, in nats a token, with the sign of a surprisal."""
    sentence = [rows[key] for key in ("seed", "item", "condition")]
    # With no start token, a sentence's first token has no score.
    scored = rows["n_tokens"] - (rows["opens_sentence"] & (not bos))
    nats = (rows["surprisal"] - rows["unigram_surprisal"]) * math.log(2)
    return rows.assign(surprisal=nats / scored.groupby(sentence).transform("sum").replace(0, np.nan))


def outcome(name: str, contrast: Contrast, model: Model, rows: pd.DataFrame) -> Outcome:
    """Of `selected_rows`, or some of them."""
    if contrast.measure == "slor":
        tokens_so_far = rows.groupby(["seed", "item", "condition"])["n_tokens"].cumsum()
        first = (tokens_so_far == rows["n_tokens"]) & (tokens_so_far > 0)
        # Where an edit has moved the words, the table says which region now holds the first.
        rows = rows.assign(opens_sentence=rows.get("opens_sentence", first).fillna(first).astype(bool))
    if contrast.regions:
        rows = _rows_with(
            name, rows.assign(region=rows["region"].map(column_key)), "region", tuple(map(column_key, contrast.regions))
        )
    if contrast.measure == "slor":
        rows = _as_slor(rows, model.bos("robust"))
    if contrast.formula or contrast.predictions:
        if contrast.formula:
            check_formula(contrast.formula, set(rows["condition"]), rows["region_number"].max(), f"The contrast {name}")
        predictions = {k: v for suite in suites_of(contrast, model) for k, v in model.predictions(suite).items()}
        judged = {
            seed: judge_items(some, [contrast.formula]) if contrast.formula else judge_suite(some, predictions)
            for seed, some in rows.groupby("seed")
        }
        return Outcome(
            "accuracy",
            pd.DataFrame({seed: items.set_index("item")["correct"] for seed, items in judged.items()})
            .dropna()
            .T.astype(float),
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
    return Outcome(
        contrast.unit, signed.groupby([cells["seed"], cells["item"]]).sum().unstack("item"), cells, tuple(factors)
    )


def values_by_level(
    name: str, contrast: Contrast, model: Model, rows: pd.DataFrame
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """(seeds, items): of all of these rows, and at each level of the contrast's `by`."""
    whole = outcome(name, contrast, model, rows).values
    items = {level: some["item"].unique() for level, some in by_level(name, contrast, rows[rows["seed"] == 0])}
    if sum(map(len, items.values())) == rows["item"].nunique():  # Each item has one level, so its value is known.
        levels = {level: whole.loc[:, whole.columns.isin(some)] for level, some in items.items()}
    else:
        levels = {level: outcome(name, contrast, model, some).values for level, some in by_level(name, contrast, rows)}
    return whole.to_numpy(), {level: values.to_numpy() for level, values in levels.items()}
