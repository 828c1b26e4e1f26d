"""What the filler-gap and island studies share: the measures of a sentence, and an item's 2 x 2 contrasts."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from rearing.stats.estimates import mean_test
from rearing.study.data import Model
from rearing.study.effects import flag, is_present

CONTROL = "control"
KEYS = ["seed", "construction", "level", "item", "condition", "filler", "gap"]
MEASURE_TITLES = {
    "local": "gap-dependent region",
    "global": "clause, for each unit",
    "postgap": "post-gap region",
    "clause": "whole clause",
    "first_word": "word after the gap",
    "to_end": "gap to end of clause",
}


def sentence_measures(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each sentence, from the roles that its suite gives to its regions. In bits."""
    sentence = ((scores["region_number"] == 1).cumsum() - 1).to_numpy()
    number, role, bits = (scores[column].to_numpy() for column in ("region_number", "role", "surprisal"))

    def total(values: np.ndarray, inside: np.ndarray) -> np.ndarray:
        return np.bincount(sentence, np.where(inside, values, 0))

    def last(name: str) -> np.ndarray:
        return pd.Series(np.where(role == name, number, 0)).groupby(sentence).transform("max").to_numpy()

    postgap, clause = role == "postgap", number > last("filler")
    worded = pd.Series(postgap & (scores["n_words"].to_numpy() > 0))
    opening = (worded & (worded.groupby(sentence).cumsum() == 1)).to_numpy()
    table = scores.loc[number == 1, KEYS].reset_index(drop=True)
    table["postgap"] = total(bits, postgap)
    table["local"] = np.where(table["gap"] == "yes", table["postgap"], total(bits, role == "site"))
    table["clause"] = total(bits, clause)
    table["global"] = table["clause"] / total(scores["n_units"].to_numpy(), clause)
    table["first_word"] = total(scores["first_word_surprisal"].to_numpy(), opening)
    table["to_end"] = total(bits, (number > last("site")) & (role != "stop"))
    table["characters"] = total(scores["n_characters"].to_numpy(), role == "intervener")
    return table


class GapConstruction:
    """The scores of one filler-gap construction: filler by gap by level, over items and seeds."""

    def __init__(self, name: str, sentences: pd.DataFrame) -> None:
        self.name, self.sentences = name, sentences
        self.levels = sorted(sentences["level"].unique(), key=lambda level: level != CONTROL)
        self._cells: dict[str, np.ndarray] = {}

    def has(self, measure: str, level: str = CONTROL) -> bool:
        """Imported scores may lack a measure or a level."""
        return level in self.levels and bool(np.isfinite(self._cell(measure, level)).all())

    def _cell(self, measure: str, level: str) -> np.ndarray:
        """(filler: that, wh; gap: no, yes; seeds; items)"""
        if measure not in self._cells:
            rows = self.sentences
            item, items = pd.factorize(rows["item"])
            place = (
                pd.Index(self.levels).get_indexer(rows["level"]),
                rows["filler"] == "wh",
                rows["gap"] == "yes",
                rows["seed"],
                item,
            )
            cells = np.full((len(self.levels), 2, 2, rows["seed"].max() + 1, len(items)), np.nan)
            cells[tuple(np.asarray(index, int) for index in place)] = rows[measure]
            self._cells[measure] = cells
        return self._cells[measure][self.levels.index(level)]

    def filled_gap(self, measure: str, level: str = CONTROL) -> np.ndarray:
        """What a filler costs where there is no gap."""
        return self._cell(measure, level)[1, 0] - self._cell(measure, level)[0, 0]

    def unlicensed_gap(self, measure: str, level: str = CONTROL) -> np.ndarray:
        """What a filler saves where there is one."""
        return self._cell(measure, level)[0, 1] - self._cell(measure, level)[1, 1]

    def licensing(self, measure: str, level: str = CONTROL) -> np.ndarray:
        return self.filled_gap(measure, level) + self.unlicensed_gap(measure, level)

    def contrasts(self, measure: str, effect: str) -> Iterator[tuple[str, np.ndarray]]:
        """An effect at each level, and its drop from the control; for *whether*, also from grammatical *that*."""
        values = {level: getattr(self, effect)(measure, level) for level in self.levels if self.has(measure, level)}
        drop = "drop" if effect == "licensing" else f"{effect}_drop"
        for level, value in values.items():
            yield f"{self.name} {effect} {level}", value
            if level != CONTROL and CONTROL in values:
                yield f"{self.name} {drop} {level}", values[CONTROL] - value
        if {"that", "whether"} <= values.keys():
            yield f"{self.name} {drop} whether_from_that", values["that"] - values["whether"]

    @cached_property
    def coded(self) -> pd.DataFrame:
        """For the published fits: means over seeds, with filler and gap as -1 and +1, and the control as reference."""
        rows = self.sentences.groupby(KEYS[1:], sort=False).mean().reset_index()
        return rows.assign(
            wh=np.where(rows["filler"] == "wh", 1, -1),
            gap=np.where(rows["gap"] == "yes", 1, -1),
            level=pd.Categorical(rows["level"], self.levels),
        )


def designs(model: Model, suites: Sequence[str], bos: bool) -> dict[str, GapConstruction]:
    tables = [sentence_measures(model.scores(suite, bos)) for suite in suites if model.has(suite)]
    return {
        name: GapConstruction(name, rows)
        for table in tables
        for name, rows in table.groupby("construction", sort=False)
    }


def mean_rows(design: GapConstruction, measures: Sequence[str], **labels: str) -> Iterator[dict[str, object]]:
    for measure in measures:
        for level in (level for level in design.levels if design.has(measure, level)):
            estimate, low, high, *_ = mean_test(design.licensing(measure, level))
            place = {"construction": design.name, "measure": measure, "level": level}
            yield {**labels, **place, "estimate": estimate, "low": low, "high": high}


def flag_drops_without_licensing(effects: pd.DataFrame) -> None:
    """A fall in licensing, or the lack of one, says nothing about a model that licenses no gap in the control."""
    parts = effects["test"].str.extract(r"(?P<construction>\S+) (?P<effect>\S+) ?(?P<level>.*)")
    # The drop of one half of the interaction rests on that half.
    effect = parts["effect"].replace({"drop": "licensing", "slope": "licensing"}).str.removesuffix("_drop")
    keys = [*(effects[key] for key in ("analysis", "stimuli", "role", "measure")), parts["construction"], effect]
    licensed = ((parts["level"] == CONTROL) & is_present(effects)).groupby(keys).transform("any")
    flag(effects, ~licensed & (effect != parts["effect"]), "the control shows no licensing")
