"""What the filler-gap and island studies make of their contrasts: drops from a control, fits' data, and verdicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property

import numpy as np
import pandas as pd

from rearing.stats.estimates import mean_test
from rearing.study.contrasts import SENTENCE, ItemValues
from rearing.study.data import Model
from rearing.study.effects import flag, is_present
from rearing.study.settings import Study

CONTROL = "control"
CELL = ["level", "item", "condition", "filler", "gap"]
# For a contrast and a measure, the (seeds, items) of each construction and level
Values = Callable[[str, str], Mapping[tuple, np.ndarray]]


class GapConstruction:
    """The scores of one filler-gap construction: filler by gap by level, over items and seeds."""

    def __init__(self, name: str, sentences: pd.DataFrame, values: Values) -> None:
        self.name, self.sentences, self._values, self.items = name, sentences, values, sentences["item"].nunique()
        self.levels = sorted(sentences["level"].unique(), key=lambda level: level != CONTROL)

    def values(self, contrast: str, measure: str) -> dict[str, np.ndarray]:
        """Give (seeds, items) at each level that has them all. Imported scores may lack a measure or a level."""
        found = {level: self._values(contrast, measure)[self.name, level] for level in self.levels}
        return {level: some for level, some in found.items() if np.isfinite(some).all(0).sum() == self.items}

    def has(self, measure: str) -> bool:
        return CONTROL in self.values("licensing", measure)

    def with_drops(self, contrast: str, measure: str) -> Iterator[tuple[str, np.ndarray]]:
        """Give a contrast at each level, and its drop from the control; for *whether*, also from grammatical *that*."""
        values, drop = self.values(contrast, measure), "drop" if contrast == "licensing" else f"{contrast}_drop"
        for level, value in values.items():
            yield f"{self.name} {contrast} {level}", value
            if level != CONTROL and CONTROL in values:
                yield f"{self.name} {drop} {level}", values[CONTROL] - value
        if {"that", "whether"} <= values.keys():
            yield f"{self.name} {drop} whether_from_that", values["that"] - values["whether"]

    def means(self, measures: Sequence[str], **labels: str) -> Iterator[dict[str, object]]:
        for measure in measures:
            for level, values in self.values("licensing", measure).items():
                place = {"construction": self.name, "measure": measure, "level": level}
                yield labels | place | dict(zip(("estimate", "low", "high"), mean_test(values), strict=False))

    @cached_property
    def coded(self) -> pd.DataFrame:
        """For the published fits: means over seeds, with filler and gap as -1 and +1, and the control as reference."""
        rows = self.sentences.groupby(CELL, sort=False).mean().reset_index()
        wh, gap = np.where(rows["filler"] == "wh", 1, -1), np.where(rows["gap"] == "yes", 1, -1)
        return rows.assign(wh=wh, gap=gap, level=pd.Categorical(rows["level"], self.levels))


def constructions(
    study: Study, model: Model, suites: Sequence[str], bos: bool, measures: Sequence[str]
) -> dict[str, GapConstruction]:
    """Split a model's scores by construction. Each sentence has these measures, and the `characters` that intervene."""
    if not any(map(model.has, suites)):
        return {}
    scores = ItemValues(study, model, suites, bos)

    @cache
    def values(contrast: str, measure: str) -> dict[tuple, np.ndarray]:
        by_place = scores.values(contrast, measure).groupby(["construction", "level"])
        return {place: items.to_numpy().T for place, items in by_place}

    rows, columns = scores.rows, {one: scores.sentences("licensing", one)["surprisal"] for one in measures}
    between = (rows["n_characters"] * (rows["role"] == "intervener")).groupby(rows[SENTENCE])
    table = scores.sentences("licensing", measures[0]).assign(**columns, characters=between.transform("sum"))
    by_name = table.groupby("construction", sort=False)[[*CELL, *measures, "characters"]]
    return {name: GapConstruction(name, some, values) for name, some in by_name}


def flag_drops_without_licensing(effects: pd.DataFrame) -> None:
    """A fall in licensing, or the lack of one, says nothing about a model that licenses no gap in the control."""
    parts = effects["test"].str.extract(r"(?P<construction>\S+) (?P<effect>\S+) ?(?P<level>.*)")
    # The drop of one half of the interaction rests on that half.
    effect = parts["effect"].replace({"drop": "licensing", "slope": "licensing"}).str.removesuffix("_drop")
    keys = [*(effects[key] for key in ("analysis", "stimuli", "role", "measure")), parts["construction"], effect]
    licensed = ((parts["level"] == CONTROL) & is_present(effects)).groupby(keys).transform("any")
    flag(effects, ~licensed & (effect != parts["effect"]), "the control shows no licensing")


def verdict_table(effects: pd.DataFrame, rules: Mapping[str, Mapping[str, dict]], learned: str) -> pd.DataFrame:
    """Tabulate who learned what, by each analysis's `rules`. A test that starts with `not ` must not be significant."""
    rows = []
    deciding = effects[effects["deciding"] & ~effects["role"].str.contains(" vs ")]
    for (analysis, stimuli, model), own in deciding.groupby(["analysis", "stimuli", "model"], sort=False):
        present = is_present(own).groupby(own["test"])
        holds = present.all().to_dict() | {f"not {test}": not found for test, found in present.any().items()}
        row = {"analysis": analysis, "stimuli": stimuli, "model": model}
        for construction, rule in rules[analysis].items():
            licensing, further = rule["licensing"], rule.get("further", [])
            if not all(test in holds for test in licensing):
                row[construction] = "no scores"
            elif not all(holds[test] for test in licensing):
                row[construction] = "not shown"
            elif not all(test in holds for test in further):
                row[construction] = "licensing; rest not scored"
            else:
                row[construction] = learned if all(holds[test] for test in further) else "licensing only"
        rows.append(row)
    return pd.DataFrame(rows)
