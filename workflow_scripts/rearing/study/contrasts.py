"""A declared contrast, as a value for each seed and item and as a mixed model."""

import fnmatch
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError, suggest
from rearing.io.tables import column_key
from rearing.settings import require
from rearing.stats.accuracy import judge_items, judge_suite
from rearing.stats.mixed import Fit, fit_mixed
from rearing.study.data import Model
from rearing.study.settings import BY_ROLE, BY_TOKEN, MEASURES, Contrast, Study
from rearing.suites.formula import check_formula

SENTENCE = "number of the sentence"  # a column, whose name no factor can have


class Outcome(NamedTuple):
    measure: str  # the contrast's unit
    values: pd.DataFrame  # seeds by items
    cells: pd.DataFrame | None = None  # as `_cells` gives them
    factors: Mapping[str, tuple[str, str]] = {}

    def fit(self) -> Fit | None:
        """With levels as -1/2 and +1/2 the last term is the contrast itself. Items have a slope for each other."""
        if self.cells is None:
            return None
        names = {f"x{index}": factor for index, factor in enumerate(self.factors)}
        rows = self.cells.melt(value_name="y", ignore_index=False).reset_index()
        rows = rows.assign(**{x: (rows[x] == self.factors[factor][1]) - 0.5 for x, factor in names.items()})
        slopes = [":".join(term) for size in range(1, len(names)) for term in combinations(names, size)]
        formula = f"y ~ {' * '.join(names)} + ({' + '.join(['1', *slopes])} || item)"
        return fit_mixed(formula, rows.groupby(["item", *names])["y"].mean().reset_index()).renamed(names)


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


def _joined(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each suite numbers its items afresh, so an item gets its suite's name."""
    named = (rows.assign(suite=suite, item=f"{suite}/" + rows["item"]) for suite, rows in tables.items())
    return pd.concat(named, ignore_index=True)


def _narrowed(name: str, rows: pd.DataFrame, levels: Mapping[str, tuple[str, ...]]) -> pd.DataFrame:
    for factor, some in levels.items():
        rows = _rows_with(name, rows, column_key(factor), some)
    return rows


def selected_rows(name: str, contrast: Contrast, model: Model) -> pd.DataFrame:
    tables = {suite: model.scores(suite, model.bos("robust"), or_pll=True) for suite in suites_of(contrast, model)}
    rows = _joined(tables) if contrast.has_several_suites else tables[contrast.suite]
    return _narrowed(name, rows, contrast.narrowed_to)


def by_level(name: str, contrast: Contrast, rows: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    if not (factors := list(map(column_key, contrast.groups))):
        return
    for factor in factors:
        _rows_with(name, rows, factor, ())
    yield from ((" ".join(map(str, levels)).strip(), some) for levels, some in rows.groupby(factors, sort=False))


def can_measure(contrast: Contrast, rows: pd.DataFrame) -> bool:
    """SLOR needs the frequencies of the model's own corpus, which a pretrained one does not come with."""
    return contrast.measure != "slor" or "unigram_surprisal" in rows


def _by_role(name: str, measure: str, rows: pd.DataFrame, sentence: pd.Series) -> pd.Series:
    """Give each region's part of a measure of filler-gap sentences, from the roles that its suite gives the regions."""
    number, role, bits = rows["region_number"], rows["role"], rows["surprisal"]
    if "gap" not in rows or not {"filler", "site", "postgap"} <= set(role.unique()):
        raise RearingError(f"The contrast {name} needs the factor gap, and the roles filler, site and postgap.")
    inside = role == "postgap"
    if measure == "local":
        inside = inside.where(rows["gap"] == "yes", role == "site")
    elif measure == "first_word":
        worded, bits = inside & (rows["n_words"] > 0), rows["first_word_surprisal"]
        inside = worded & (worded.groupby(sentence).cumsum() == 1)
    elif measure != "postgap":
        start = (number * (role == ("site" if measure == "to_end" else "filler"))).groupby(sentence).transform("max")
        inside = (number > start) & ((role != "stop") | (measure != "to_end"))
    units = (rows["n_units"] * inside).groupby(sentence).transform("sum") if measure == "global" else 1
    return bits.where(inside, 0) / units


def _regions(name: str, contrast: Contrast, rows: pd.DataFrame, bos: bool) -> pd.DataFrame:
    """Give the regions that count, each with its part of the measure as `surprisal`."""
    measure, sentence, kept = contrast.measure, rows[SENTENCE], rows
    if measure in BY_ROLE:
        return rows.assign(surprisal=_by_role(name, measure, rows, sentence))
    if wanted := list(map(column_key, contrast.regions)):
        keys = {region: column_key(region) for region in rows["region"].unique()}
        for region in wanted:
            require(f"The contrast {name}", region, keys.values(), "region called")
        kept = rows[rows["region"].isin([region for region in keys if keys[region] in wanted])]
    if measure not in BY_TOKEN:
        return kept
    first = (rows["n_tokens"].groupby(sentence).cumsum() == rows["n_tokens"]) & (rows["n_tokens"] > 0)
    # With no start token the first has no score. Where an edit has moved it, the table says which region holds it.
    scored = rows["n_tokens"] - (rows.get("opens_sentence", first).fillna(first).astype(bool) & (not bos))
    nats = (kept["surprisal"] - (kept["unigram_surprisal"] if measure == "slor" else 0)) * math.log(2)
    return kept.assign(surprisal=nats / scored[kept.index].groupby(kept[SENTENCE]).transform("sum").replace(0, np.nan))


def _numbered(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(**{SENTENCE: rows.groupby(["seed", "item", "condition"], sort=False).ngroup()})


def _sentences(regions: pd.DataFrame) -> pd.DataFrame:
    sums = regions.groupby(SENTENCE, sort=False)["surprisal"].sum(skipna=False)
    return regions[~regions[SENTENCE].duplicated()].assign(surprisal=sums.to_numpy())


def _cells(sentences: pd.DataFrame, units: Sequence[str], factors: Sequence[str]) -> pd.DataFrame:
    """Give a row for each unit, and a column for each cell and seed. A factor that is not named is averaged over."""
    levels = [sentences[factor].rename(f"x{index}") for index, factor in enumerate(factors)]
    means = sentences.groupby([*units, *levels, "seed"])["surprisal"].mean()
    return means.unstack(list(means.index.names[len(units) :]))


def share_right(signed: np.ndarray) -> np.ndarray:
    """Give the share of the first factor's simple effects that have the predicted sign. A tie counts half.

    The last axis has the cells, each with its sign in the contrast, and its halves are that factor's two levels.
    """
    effects = np.add(*np.split(signed, 2, axis=-1))
    return (np.sign(effects.round(9)).mean(-1) + 1) / 2


def _difference(name: str, cells: pd.DataFrame, factors: Mapping[str, tuple[str, str]], measure: str) -> pd.DataFrame:
    """Give each unit's second level less its first, or the difference of such differences, for each seed."""
    columns, missing = dict(zip(cells.columns, cells.to_numpy().T, strict=True)), np.full(len(cells), np.nan)
    for index, factor in enumerate(factors):
        for level in factors[factor]:
            require(f"The contrast {name}", level, {key[index] for key in columns}, f"level of {factor} called")
    seeds, signs = sorted({key[-1] for key in columns}), np.prod(list(product([-1, 1], repeat=len(factors))), axis=1)
    values = [[columns.get((*cell, seed), missing) for cell in product(*factors.values())] for seed in seeds]
    signed = np.array(values).transpose(2, 0, 1) * signs  # (units, seeds, cells)
    return pd.DataFrame(share_right(signed) if measure == "accuracy" else signed.sum(-1), cells.index, seeds)


def outcome(name: str, contrast: Contrast, model: Model, rows: pd.DataFrame) -> Outcome:
    """Measure a contrast in its `selected_rows`, or in some of them."""
    rows = _regions(name, contrast, _numbered(rows), model.bos("robust"))
    if factors := contrast.factors:
        sentences = _narrowed(name, _sentences(rows), factors)
        values = _difference(name, cells := _cells(sentences, ["item"], list(factors)), factors, contrast.measure)
        for item in values.index[values.isna().any(axis=1)]:
            cause = f"needs each cell of {' by '.join(factors)}, and item {item} lacks one"
            raise RearingError(f"The contrast {name} {cause}.")
        return Outcome(contrast.unit, values.T, None if contrast.unit == "accuracy" else cells, factors)
    if contrast.formula:
        check_formula(contrast.formula, set(rows["condition"]), rows["region_number"].max(), f"The contrast {name}")
    predictions = {k: v for suite in suites_of(contrast, model) for k, v in model.predictions(suite).items()}
    judged = {
        seed: judge_items(some, [contrast.formula]) if contrast.formula else judge_suite(some, predictions)
        for seed, some in rows.groupby("seed")
    }
    correct = pd.DataFrame({seed: items.set_index("item")["correct"] for seed, items in judged.items()})
    return Outcome("accuracy", correct.dropna().T.astype(float))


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


class ItemValues:
    """A model's values of the contrasts that name no suite, for a study's code. `measure` replaces a contrast's own."""

    def __init__(self, study: Study, model: Model, suites: Sequence[str], bos: bool) -> None:
        tables = {suite: model.scores(suite, bos) for suite in suites if model.has(suite)}
        self.rows = _numbered(_joined(tables) if suites[1:] else tables[suites[0]])
        self.contrasts, self.bos, self._made = study.stimulus_contrasts, bos, dict[str, pd.DataFrame]()

    def sentences(self, name: str, measure: str = "") -> pd.DataFrame:
        """Give a row for each sentence and seed, with its factors, and with the measure as `surprisal`."""
        require("study.yaml", name, self.contrasts, "contrast without a `suite` called")
        require(f"The contrast {name}", measure or None, MEASURES, "measure")
        contrast = self.contrasts[name].but(measure=measure or self.contrasts[name].measure)
        if (key := f"{contrast.measure} {contrast.regions}") not in self._made:
            self._made[key] = _sentences(_regions(name, contrast, self.rows, self.bos))
        return _narrowed(name, self._made[key], contrast.narrowed_to)

    def cells(self, name: str, measure: str = "") -> pd.DataFrame:
        """Give a row for each item at each level of `by`, and a column for each cell of the factors and each seed."""
        sentences, one = self.sentences(name, measure), self.contrasts[name]
        if (key := f"{measure or one.measure} {one.regions} {one.where} {one.by} {[*one.factors]}") not in self._made:
            for factor in [*(by := list(map(column_key, one.by))), *one.factors]:
                if factor not in sentences or sentences[factor].isna().any():
                    raise RearingError(f"The contrast {name} needs the factor {factor!r} in each of its suites.")
            self._made[key] = _cells(sentences, [*by, "item"], list(one.factors))
        return self._made[key]

    def values(self, name: str, measure: str = "") -> pd.DataFrame:
        """Give the contrast for each row of its `cells` and each seed. It is NaN where an item lacks a score."""
        cells, contrast = self.cells(name, measure), self.contrasts[name]
        return _difference(name, cells, contrast.factors, measure or contrast.measure)
