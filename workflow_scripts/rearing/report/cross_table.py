"""Each edit of a design against each measure of each study that shares it, so that each is the others' control."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from rearing.io.stored import read_card, read_measurement
from rearing.report.looks import REARED, of_origin
from rearing.report.markup import readable
from rearing.report.style import GREY, hide_unused, legend, levels, nothing_to_draw, panels, reach, save, wrap
from rearing.report.tables import write_table_csv
from rearing.study.settings import UNITS
from rearing.study.targets import TARGETS_OF

CROSS_TABLE = (("tables", "csv"), ("figures", "pdf"), ("figures", "png"))
CAPTION = (
    "What each edit changes in each measure, on average over the other edits, with intervals over runs and items. "
    "Filled marks are the cells that a claim is about, and a shaded row is a random control."
)
MOST_COLUMNS, MOST_PANELS = 5, 20


def _titles_that_fit(effects: pd.DataFrame) -> list[str]:
    """If there are too many, those of the claims go first, and one edit's targets stay only for a claim."""
    claimed = effects.groupby("title", sort=False)["claimed"].any()
    if len(claimed) > MOST_PANELS:
        claimed = claimed[claimed | ~claimed.index.str.contains(TARGETS_OF)]
    shown = claimed.sort_values(ascending=False, kind="stable").index[:MOST_PANELS]
    return [title for title in claimed.index if title in shown]


def draw_effects(effects: pd.DataFrame) -> Figure:
    """A panel for each measure, and a row for each edit."""
    if (effects := effects.dropna(subset="estimate")).empty:
        return nothing_to_draw("The design has too few finished runs to estimate an effect.")
    edits, models = levels(effects.sort_values("control", kind="stable")["label"]), levels(effects["model"])
    titles = _titles_that_fit(effects)
    rows = -(-len(titles) // MOST_COLUMNS)
    figure, grid = panels(rows, -(-len(titles) // rows), 0.7 + 0.125 * len(edits) * len(models) ** 0.5, sharey=True)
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
        axes.set_title(wrap(title, letters), fontsize=7)
        axes.xaxis.set_major_locator(MaxNLocator(2 if grid.shape[1] > 3 else 3))
        axes.yaxis.grid(False)
    hide_unused(grid, len(titles))
    keys = [Line2D([], [], linestyle="", label=readable(name), **of_origin(REARED, n)) for n, name in enumerate(models)]
    hollow = Line2D(
        [], [], linestyle="", markerfacecolor="white", label="no claim is about this cell", **of_origin(REARED)
    )
    left_out = effects["title"].nunique() - len(titles)
    more = [Line2D([], [], linestyle="", label=f"({left_out} more in the table)")] if left_out else []
    legend(figure, [], *keys, hollow, *more)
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
