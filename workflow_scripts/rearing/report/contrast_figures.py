"""The figures of the contrasts that a study declares."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from rearing.report.style import Tables, intervals, learning_curves, legend, levels, look, panels, reach, wrap

MOST_PANELS = 12


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    effects = tables["effects"]
    yield "contrasts", _contrasts(effects[~effects["role"].str.contains(" vs ")])
    yield "regions", _regions(tables["means"])
    if len(tables["learning"]):
        yield "learning", learning_curves(tables["learning"], "contrast", {}, "")


def _contrasts(effects: pd.DataFrame) -> Figure:
    models, measures = levels(effects["model"]), levels(effects["measure"])
    figure, grid = panels(len(measures), 1, 0.6 + 0.17 * len(effects) / len(measures))
    for axes, measure in zip(grid.flat, measures, strict=True):
        intervals(axes, effects[effects["measure"] == measure], "test", "model", models, across=True)
        axes.set_xlabel("Contrast (bits)" if measure == "bits" else "Share of items that meet the prediction")
    legend(figure, models)
    return figure


def _regions(means: pd.DataFrame) -> Figure:
    """Of contrasts on the same sentences, only the first is drawn."""
    rows = means.drop_duplicates(["model", "condition", "region", "estimate"])
    groups = list(rows.groupby(["contrast", "model"], sort=False).groups)[:MOST_PANELS]
    conditions = levels(means["condition"])
    figure, grid = panels(len(groups), 1, 1.6)
    for axes, (contrast, model) in zip(grid.flat, groups, strict=True):
        own = means[(means["contrast"] == contrast) & (means["model"] == model)]
        for condition, some in own.groupby("condition", sort=False):
            index = conditions.index(condition)
            shift = 0.3 * (index / len(conditions) - 0.5)
            axes.errorbar(some["region_number"] + shift, some["estimate"], yerr=reach(some), **look(index))
        names = own.drop_duplicates("region_number").sort_values("region_number")
        axes.set_xticks(names["region_number"], [wrap(name, 12) for name in names["region"]])
        axes.set(title=f"{contrast}: {model}", ylabel="Surprisal (bits)")
    legend(figure, conditions)
    return figure
