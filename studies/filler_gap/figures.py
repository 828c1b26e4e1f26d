from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from rearing.report.style import STIMULI, Tables, intervals, learning_curves, legend, levels, panels, with_enough_seeds

CONSTRUCTIONS = {"object": "Object gap", "pp": "PP gap", "wh_island": "Wh-island", "adjunct_island": "Adjunct island"}


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    means = tables["means"]
    yield "main", _main(*(with_enough_seeds(tables[name]) for name in ("means", "effects")))
    for name, measure, unit in (
        ("local", "local", "bits"),
        ("global", "global", "bits a unit"),
        ("robust", "postgap", "bits"),
    ):
        yield name, _licensing(means[means["measure"] == measure], unit)
    yield (
        "double_gaps",
        _double_gaps(means[(means["construction"] == "double_gap") & (means["analysis"] == "published")]),
    )
    if len(tables["learning"]):
        yield "learning", learning_curves(tables["learning"], "stimuli", STIMULI, "Licensing score (bits)")


def _main(means: pd.DataFrame, effects: pd.DataFrame) -> Figure:
    which = means["stimuli"].head(1)
    local = "analysis == 'published' and measure == 'local'"
    means, effects = (rows[rows["stimuli"].isin(which)].query(local) for rows in (means, effects))
    models = levels(means["model"])
    figure, grid = panels(2, len(CONSTRUCTIONS), 1.35, sharey="row")
    for (above, below), (construction, title) in zip(grid.T, CONSTRUCTIONS.items(), strict=True):
        intervals(above, means[means["construction"] == construction], "level", "model", models)
        above.set_title(title)
        above.tick_params(axis="x", labelsize=7)
        cost, saving = (
            effects[effects["test"] == f"{construction} {half}_gap control"] for half in ("filled", "unlicensed")
        )
        turned = saving.assign(estimate=-saving["estimate"], low=-saving["high"], high=-saving["low"], test="gap")
        intervals(below, pd.concat([cost.assign(test="no gap"), turned]), "test", "model", models)
    grid[0, 0].set_ylabel("Licensing (bits)")
    grid[1, 0].set_ylabel("Filler’s effect (bits)")
    legend(figure, models)
    return figure


def _licensing(rows: pd.DataFrame, unit: str) -> Figure:
    models, stimuli = levels(rows["model"]), levels(rows["stimuli"])
    # With one set of stimuli the four constructions fill two rows; with two, each set has a column.
    figure, grid = panels(2 * len(stimuli), 2, 1.9 if len(stimuli) == 1 else 1.55, sharey=True)
    cells = [(construction, which) for construction in CONSTRUCTIONS for which in stimuli]
    for axes, (construction, which) in zip(grid.flat, cells, strict=True):
        intervals(
            axes, rows[(rows["construction"] == construction) & (rows["stimuli"] == which)], "level", "model", models
        )
        axes.set_title(f"{CONSTRUCTIONS[construction]} · {STIMULI[which]}")
    figure.supylabel(f"Licensing score ({unit})", fontsize=8)
    legend(figure, models)
    return figure


def _double_gaps(rows: pd.DataFrame) -> Figure:
    models, stimuli = levels(rows["model"]), levels(rows["stimuli"])
    figure, grid = panels(1, len(stimuli), sharey=True)
    for axes, which in zip(grid.flat, stimuli, strict=True):
        intervals(axes, rows[rows["stimuli"] == which], "level", "model", models, zero=None)
        axes.set(title=STIMULI[which], xlabel="Gaps less fillers")
    grid[0, 0].set_ylabel("Global surprisal (bits a unit)")
    legend(figure, models)
    return figure
