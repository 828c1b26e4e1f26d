"""A contrast's value for each run and item of a family, on any part of its sentences."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from rearing.io.tables import column_key
from rearing.stats.accuracy import judge_items
from rearing.study.competence import chance_of
from rearing.study.contrasts import outcome, selected_rows, share_right, suites_of
from rearing.study.referee.family import Family
from rearing.study.settings import BY_TOKEN, Contrast
from rearing.suites.suite import PARADIGM

SENTENCE = ["item", "condition"]
JUDGED = ["region_number", "bos", "n_tokens"]


class Measured:
    """An accuracy is counted from chance, so that 0 means no preference in each unit.

    A mask has an entry for each row of `sentences`.
    """

    def __init__(self, name: str, contrast: Contrast, family: Family) -> None:
        self.name, self.contrast, self.family, self.unit = name, contrast, family, contrast.unit
        self.suites = suites_of(contrast, family.models[0])
        tables, bits = zip(*map(family.scores, self.suites), strict=True)
        if contrast.has_several_suites:
            named = zip(self.suites, tables, strict=True)
            tables = tuple(rows.assign(suite=suite, item=f"{suite}/" + rows["item"]) for suite, rows in named)
        rows, self.compared = pd.concat(tables, ignore_index=True), contrast.factors
        chosen = np.ones(len(rows), bool)
        for factor, levels in (*contrast.narrowed_to.items(), *self.compared.items()):
            chosen &= rows[column_key(factor)].isin(levels).to_numpy()
        self.rows, self.bits = rows[chosen], np.hstack(bits)[:, chosen]
        self.sentence = self.rows.groupby(SENTENCE, sort=False).ngroup().to_numpy()  # of each row
        self.sentences = self.rows.drop_duplicates(SENTENCE).reset_index(drop=True)
        self.item, self.items = pd.factorize(self.sentences["item"])  # of each sentence
        self.everything, self.sizes = np.ones(len(self.item), bool), np.bincount(self.item)
        self.chance = np.zeros(len(self.items))  # of each item, once an accuracy has been taken
        self._known: dict[str | bytes, np.ndarray] = {}

    @cached_property
    def cell(self) -> np.ndarray:
        """Give each sentence's cell, with a bit for each factor that is at its second level."""
        seconds = [(self.sentences[factor] == levels[1]).to_numpy() for factor, levels in self.compared.items()]
        return np.sum([second * 2**place for place, second in enumerate(seconds)], axis=0) + 0 * self.item

    @cached_property
    def levels(self) -> dict[str, np.ndarray]:
        """Give a mask for each level of the contrast's `by`."""
        factors = list(map(column_key, self.contrast.groups))
        return self.masks(factors) if factors else {}

    def masks(self, factors: list[str]) -> dict[str, np.ndarray]:
        groups = self.sentences.groupby(factors, sort=False)
        numbers = groups.ngroup().to_numpy()
        firsts = self.sentences[factors].dropna().drop_duplicates().itertuples(index=False)
        return {" ".join(map(str, levels)).strip(): numbers == number for number, levels in enumerate(firsts)}

    def at(self, levels: Sequence[str] | None) -> np.ndarray:
        masks = [self.levels[level] for level in levels or () if level in self.levels]
        return self.everything if levels is None else np.any([~self.everything, *masks], axis=0)

    @cached_property
    def is_critical(self) -> np.ndarray:
        """Tell for each row whether its region is measured."""
        regions = self.rows["region"]
        wanted = set(map(column_key, self.contrast.regions))
        return regions.isin([one for one in regions.unique() if not wanted or column_key(one) in wanted]).to_numpy()

    def summed(self, by_row: np.ndarray) -> np.ndarray:
        """Sum each line over each sentence's critical regions."""
        own = self.sentence[self.is_critical]
        return np.array([np.bincount(own, line[self.is_critical], len(self.item)) for line in np.atleast_2d(by_row)])

    @cached_property
    def totals(self) -> np.ndarray:
        return self.summed(self.bits)

    def weighted(self, weights: np.ndarray) -> np.ndarray:
        """Sum each item's sentences with these weights, in each run."""
        used = weights != 0
        return np.array(
            [np.bincount(self.item[used], line[used] * weights[used], len(self.items)) for line in self.totals]
        )

    def values(self, mask: np.ndarray, formula: str = "") -> np.ndarray:
        """Give (runs, items) for the items that have a value."""
        values, kept = self._aligned(mask, formula)
        return (some := values[:, kept])[:, ~np.isnan(some).any(0)]

    def uncentred(self, mask: np.ndarray) -> np.ndarray:
        """Give the same, with an accuracy as 1 or 0."""
        values, kept = self._aligned(mask, "")
        return (some := values[:, kept] + self.chance[kept])[:, ~np.isnan(some).any(0)]

    def by_item(self, mask: np.ndarray) -> pd.DataFrame:
        values, kept = self._aligned(mask, "")
        return pd.DataFrame(values[:, kept], columns=self.items[kept]).dropna(axis=1)

    def _aligned(self, mask: np.ndarray, formula: str) -> tuple[np.ndarray, np.ndarray]:
        counts = np.bincount(self.item[mask], minlength=len(self.items))
        splits_items = self.compared and ((counts > 0) & (counts < self.sizes)).any()
        key = mask.tobytes() if splits_items else formula
        if key not in self._known:
            self._known[key] = self._computed(mask if splits_items else self.everything, formula)
        return self._known[key], counts > 0

    def _computed(self, mask: np.ndarray, formula: str) -> np.ndarray:
        if not self.compared:
            return self._right(formula or self.contrast.formula)
        cells = 2 ** len(self.compared)
        counts = np.bincount((self.item * cells + self.cell)[mask], minlength=cells * len(self.items)).reshape(
            -1, cells
        )
        mask = mask & (is_whole := counts.min(1) > 0)[self.item]
        if self.contrast.measure in BY_TOKEN:
            return self._as_in_the_effects(self.contrast, mask)
        signs = (-1.0) ** (len(self.compared) - np.array([cell.bit_count() for cell in range(cells)]))
        weights = np.where(mask, signs[self.cell] / np.maximum(counts[self.item, self.cell], 1), 0)
        if self.unit != "accuracy":
            return np.where(is_whole, self.weighted(weights), np.nan)
        self.chance = np.full(len(self.items), 0.5)
        in_halves = [*range(0, cells, 2), *range(1, cells, 2)]  # The first factor is a cell's lowest bit.
        signed = np.stack([self.weighted(weights * (self.cell == cell)) for cell in in_halves], axis=-1)
        return np.where(is_whole, share_right(signed) - self.chance, np.nan)

    @cached_property
    def _tables(self) -> list[pd.DataFrame]:
        return [selected_rows(self.name, self.contrast, model) for model in self.family.models]

    def _as_in_the_effects(self, contrast: Contrast, mask: np.ndarray) -> np.ndarray:
        """Take the slow way, for a measure that needs more of each run than its surprisals."""
        if not mask.any():
            return np.full((len(self.bits), len(self.items)), np.nan)
        kept, found = pd.MultiIndex.from_frame(self.sentences.loc[mask, SENTENCE]), []
        for model, rows in zip(self.family.models, self._tables, strict=True):
            some = rows[pd.MultiIndex.from_frame(rows[SENTENCE]).isin(kept)]
            found.append(outcome(self.name, contrast, model, some).values.reindex(columns=self.items).to_numpy())
        return np.vstack(found)

    def _right(self, formula: str | None) -> np.ndarray:
        """Give 1 or 0 less chance. A formula with a threshold has no chance level, so half must be right."""
        right, chance = np.full((len(self.bits), len(self.items)), np.nan), np.zeros(len(self.items))
        stated = {k: v for suite in self.suites for k, v in self.family.models[0].predictions(suite).items()}
        groups = {"": np.arange(len(self.rows))} if formula else self.rows.groupby(PARADIGM, sort=False).indices
        for paradigm, places in groups.items():
            if formulas := (formula,) if formula else tuple(stated.get(paradigm, ())):
                chance[self.item[self.sentence[places]]] = np.nan_to_num(chance_of(formulas), nan=0.5)
                if self.contrast.measure == "bits":
                    judged = judge_items(self._of_all_runs(places), formulas)
                    right.flat[judged["item"].to_numpy()] = judged["correct"].to_numpy()
        if self.contrast.measure != "bits":
            right = self._as_in_the_effects(self.contrast.but(formula=formula), self.everything)
        self.chance = chance if formula == self.contrast.formula else self.chance
        return right - chance

    def _of_all_runs(self, places: np.ndarray) -> pd.DataFrame:
        """Lay these rows out as one table, in which each run's item is an item of its own."""
        rows, runs = self.rows.iloc[places], len(self.bits)
        codes, conditions = pd.factorize(rows["condition"])
        items = np.arange(runs)[:, None] * len(self.items) + self.item[self.sentence[places]]
        columns = {name: np.tile(rows[name].to_numpy(), runs) for name in JUDGED if name in rows}
        columns["condition"] = pd.Categorical.from_codes(np.tile(codes, runs), conditions)
        return pd.DataFrame(columns | {"item": items.ravel(), "surprisal": self.bits[:, places].ravel()}, copy=False)
