from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from rearing.report import style
from rearing.report.style import STIMULI, Tables, interval_panels, intervals, legend, levels, panels

CONSTRUCTIONS = {"object": "Object gap", "pp": "PP gap", "wh_island": "Wh-island", "adjunct_island": "Adjunct island"}
MEASURES = {"local": ("local", "bits"), "global": ("global", "bits a unit"), "robust": ("postgap", "bits")}


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    yield from _main(*(style.with_enough_seeds(tables[name]) for name in ("means", "effects")))
    for name, (measure, unit) in MEASURES.items():
        rows = tables["means"].query(f"measure == '{measure}' and construction != 'double_gap'")
        yield name, interval_panels(rows, "level", ["stimuli", "construction"], f"Licensing ({unit})", CONSTRUCTIONS)
    rows = tables["means"].query("construction == 'double_gap' and analysis == 'published'")
    counts = {"0": "no unlicensed gap", "1": "one", "2": "two"}
    yield "double_gaps", interval_panels(rows, "level", ["stimuli"], "Surprisal (bits a unit)", counts, zero=None)
    if len(tables["learning"]):
        yield "learning", style.learning_curves(tables["learning"], "stimuli", STIMULI, "Licensing score (bits)")


def _main(means: pd.DataFrame, effects: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
    which = means["stimuli"].head(1)
    local = "analysis == 'published' and measure == 'local'"
    means, effects = (rows[rows["stimuli"].isin(which)].query(local) for rows in (means, effects))
    models = levels(means["model"])
    (main, above), (flips, below) = (panels(1, len(CONSTRUCTIONS), 1, sharey=True) for _ in range(2))
    for licensing, halves, (construction, title) in zip(above.flat, below.flat, CONSTRUCTIONS.items(), strict=True):
        intervals(licensing, means[means["construction"] == construction], "level", "model", models)
        licensing.tick_params(axis="x", labelsize=7)
        cost, saving = (
            effects[effects["test"] == f"{construction} {half}_gap control"] for half in ("filled", "unlicensed")
        )
        turned = saving.assign(estimate=-saving["estimate"], low=-saving["high"], high=-saving["low"], test="gap")
        intervals(halves, pd.concat([cost.assign(test="no gap"), turned]), "test", "model", models)
        licensing.set_title(title)
        halves.set_title(title)
    for name, figure, unit in (("main", main, "Licensing (bits)"), ("flips", flips, "Filler’s effect (bits)")):
        figure.axes[0].set_ylabel(unit)
        legend(figure, models)
        yield name, figure
