from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from rearing.report import style
from rearing.report.style import STIMULI, Tables, interval_panels, intervals, legend, levels, panels

CONSTRUCTIONS = {"object": "Object gap", "pp": "PP gap", "wh_island": "Wh-island", "adjunct_island": "Adjunct island"}
MEASURES = {"local": ("local", "bits"), "global": ("global", "bits a unit"), "robust": ("postgap", "bits")}


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    yield "main", _main(*(style.with_enough_seeds(tables[name]) for name in ("means", "effects")))
    for name, (measure, unit) in MEASURES.items():
        rows = tables["means"].query(f"measure == '{measure}' and construction != 'double_gap'")
        yield name, interval_panels(rows, "level", ["stimuli", "construction"], f"Licensing ({unit})", CONSTRUCTIONS)
    rows = tables["means"].query("construction == 'double_gap' and analysis == 'published'")
    counts = {"0": "no unlicensed gap", "1": "one", "2": "two"}
    yield "double_gaps", interval_panels(rows, "level", ["stimuli"], "Surprisal (bits a unit)", counts, zero=None)
    if len(tables["learning"]):
        yield "learning", style.learning_curves(tables["learning"], "stimuli", STIMULI, "Licensing score (bits)")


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
