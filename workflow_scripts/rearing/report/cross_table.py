"""Each edit of a design against each measure of each study that shares it, so that each is the others' control."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from rearing.io.stored import read_card, read_measurement
from rearing.report.grids import FALLS, RISES, draw_grid
from rearing.report.looks import REARED, of_origin
from rearing.report.markup import readable
from rearing.report.style import GREY, legend, levels, more_in_the_table, nothing_to_draw, panels, reach, save, wrap
from rearing.report.tables import write_table_csv
from rearing.study.settings import UNITS
from rearing.study.targets import TARGETS_OF

CROSS_TABLE = (("tables", "csv"), ("figures", "pdf"), ("figures", "png"))
MOST_PANELS = 4  # More measures go into a grid of numbers,
MOST_ROWS = 24  # which must fit on a page.


def _titles_that_fit(effects: pd.DataFrame) -> list[str]:
    """If there are too many, those of the claims go first, and one edit's targets stay only for a claim."""
    claimed = effects.groupby("title", sort=False)["claimed"].any()
    if len(claimed) > MOST_ROWS:
        claimed = claimed[claimed | ~claimed.index.str.contains(TARGETS_OF)]
    shown = claimed.sort_values(ascending=False, kind="stable").index[:MOST_ROWS]
    return [title for title in claimed.index if title in shown]


def _as_a_grid(effects: pd.DataFrame, edits: list[str]) -> Figure:
    if effects["model"].nunique() > 1:
        effects = effects.assign(title=effects["title"] + ", " + effects["model"])
    titles, units = _titles_that_fit(effects), dict(zip(effects["title"], effects["measure"], strict=True))
    figure, ((axes,),) = panels(1, 1, 0.5 + 0.29 * len(titles))
    cells = effects[effects["title"].isin(titles)].rename(columns={"title": "row", "label": "column"})
    draw_grid(axes, cells, titles, edits, 7)
    axes.set_yticklabels([wrap(f"{title} ({UNITS[units[title]]})", 42) for title in titles], fontsize=7)
    upright = len(edits) > 6
    axes.set_xticklabels([wrap(edit, 20 if upright else 11) for edit in edits], rotation=90 * upright, fontsize=7)
    keys = [Patch(facecolor=FALLS, label="falls"), Patch(facecolor=RISES, label="rises")]
    keys += [Patch(fill=False, label="a claim is about this cell")] if cells["claimed"].any() else []
    legend(figure, [], *keys, *more_in_the_table(effects["title"].nunique() - len(titles)))
    return figure


def draw_effects(effects: pd.DataFrame) -> Figure:
    """Draw a few measures as a panel each, with a bar for each edit, and many as a grid."""
    if (effects := effects.dropna(subset="estimate")).empty:
        return nothing_to_draw("The design has too few finished runs to estimate an effect.")
    edits, models = levels(effects.sort_values("control", kind="stable")["label"]), levels(effects["model"])
    if len(titles := levels(effects["title"])) > MOST_PANELS:
        return _as_a_grid(effects, edits)
    figure, grid = panels(1, len(titles), 0.4 + 0.16 * len(edits) * len(models) ** 0.5, sharey=True)
    letters = 85 // grid.shape[1]
    for axes, title in zip(grid.flat, titles, strict=False):
        own = effects[effects["title"] == title]
        unit = own["measure"].iloc[0]
        own = own.assign(**own[["estimate", "low", "high"]] * (100 if unit == "accuracy" else 1))
        for (model, is_claimed), some in own.groupby(["model", "claimed"]):
            index = models.index(model)
            places = pd.Index(edits).get_indexer(some["label"]) + 0.6 * (index - (len(models) - 1) / 2) / len(models)
            fill = {} if is_claimed else {"markerfacecolor": "white", "markeredgewidth": 0.7, "elinewidth": 0.7}
            axes.errorbar(some["estimate"], places, xerr=reach(some), linestyle="", **of_origin(REARED, index), **fill)
        for label in levels(own.loc[own["control"], "label"]):
            axes.axhspan(edits.index(label) - 0.5, edits.index(label) + 0.5, color="#E4E4E4", zorder=0, linewidth=0)
        axes.axvline(0, color=GREY, linewidth=0.7, zorder=1)
        axes.set_yticks(range(len(edits)), list(map(readable, edits)))
        axes.set(ylim=(len(edits) - 0.5, -0.5), xlabel=wrap(f"Change ({UNITS[unit]})", letters))
        axes.set_title(wrap(title, letters), fontsize=8)
        axes.xaxis.set_major_locator(MaxNLocator(2 if grid.shape[1] > 3 else 3))
        axes.yaxis.grid(False)
    keys = [Line2D([], [], linestyle="", label=readable(name), **of_origin(REARED, n)) for n, name in enumerate(models)]
    if not effects["claimed"].all():
        label = "no claim is about it"
        keys.append(Line2D([], [], linestyle="", markerfacecolor="white", label=label, **of_origin(REARED)))
    legend(figure, [], *keys)
    return figure


def cross_edits_and_measures(analyses: list[Path], table: Path, pdf: Path, png: Path) -> None:
    tables = [read_measurement(path / "design.parquet").assign(study=read_card(path)["study"]) for path in analyses]
    effects = pd.concat(tables, ignore_index=True)
    write_table_csv(effects[["study", *effects.columns[:-1]]], table)
    shared = effects.groupby("title")["study"].transform("nunique") > 1
    figure = draw_effects(
        effects.assign(title=effects["title"].mask(shared, effects["study"] + ": " + effects["title"]))
    )
    save(figure, pdf, png)
