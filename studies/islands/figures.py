from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from rearing.report.style import STIMULI, Tables, intervals, legend, levels, panels, with_enough_seeds

EXPERIMENTS = (
    *("flexibility", "intervening", "double_gap", "wh_island"),
    *("adjunct_island", "complex_np_island", "subject_island"),
)
MEASURES = {"first_word": "Word after the gap", "to_end": "Gap to end of clause", "local": "Gap-dependent region"}
ISLANDS = {
    "wh_island": ("Wh-island", {"control": "none", "that": "“that”", "whether": "“whether”"}),
    "adjunct_island": ("Adjunct island", {"control": "control", "back": "island"}),
    "complex_np_island": ("Complex NP island", {"control": "control", "that": "“that”", "wh": "“who”"}),
    "subject_island": ("Subject island", {"control": "control", "subject": "island"}),
}
RENAMED = {"gapped": "subject gap", "embed2": "2", "embed3": "3", "embed4": "4"}


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    means = tables["means"].query("analysis == 'robust'")
    models = levels(means["model"])
    yield "main", _main(with_enough_seeds(means.query("measure == 'local'")))
    for experiment in EXPERIMENTS:
        if experiment == "flexibility":
            rows = means.query("construction in ('subject', 'object', 'pp') and level == 'control'")
            rows = rows.assign(level=rows["construction"].replace("pp", "PP")).sort_values(
                "level", ascending=False, kind="stable"
            )
        elif experiment == "intervening":
            rows = means.query("construction == 'embedding' or (construction == 'object' and stimuli == 'own')")
            rows = rows.assign(
                level=rows["level"].mask((rows["construction"] == "embedding") & (rows["level"] == "control"), "1")
            )
        else:
            rows = means[means["construction"] == experiment]
            rows = rows.sort_values("level", key=lambda level: level.replace("control", ""), kind="stable")
        yield (
            experiment,
            _experiment(rows.assign(level=rows["level"].replace(RENAMED)), models, sorted(set(means["stimuli"]))),
        )


def _main(means: pd.DataFrame) -> Figure:
    means = means[means["stimuli"].isin(means["stimuli"].head(1))]
    figure, grid = panels(1, len(ISLANDS), 1.6, sharey=True)
    for axes, (construction, (title, names)) in zip(grid.flat, ISLANDS.items(), strict=True):
        own = means[means["construction"] == construction]
        own = own.assign(level=own["level"].map(names))
        intervals(axes, own, "level", "model", levels(means["model"]), categories=list(names.values()))
        axes.set_title(title)
    grid[0, 0].set_ylabel("Licensing (bits)")
    legend(figure, levels(means["model"]))
    return figure


def _experiment(rows: pd.DataFrame, models: list[str], stimuli: list[str]) -> Figure:
    figure, grid = panels(len(stimuli), len(MEASURES), 1.4, sharey=True)
    for row, which in zip(grid, stimuli, strict=True):
        own = rows[rows["stimuli"] == which]
        for axes, (measure, title) in zip(row, MEASURES.items(), strict=True):
            intervals(
                axes,
                own[own["measure"] == measure],
                "level",
                "model",
                models,
                categories=levels(own["level"]) or ["no scores"],
            )
            axes.set_title(title)
            if (own["construction"] == "embedding").any():
                axes.set_xlabel("Embeddings")
        row[0].set_ylabel(f"{STIMULI[which]}\nLicensing score (bits)", fontsize=7)
    legend(figure, models)
    return figure
