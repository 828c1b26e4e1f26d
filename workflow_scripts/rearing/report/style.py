"""One style for all figures. Series differ in marker as well as in colour."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rearing.io.files import writing
from rearing.report.looks import MODEL_STYLES
from rearing.report.markup import readable

WIDTH = 7.0  # inches
GREY = "#666666"
STIMULI = {"authors": "The authors’ stimuli", "own": "Own stimuli (model-written)"}
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#EBEBEB",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # A dollar sign in a user's label is a dollar sign.
}
matplotlib.rcParams.update(STYLE)

Tables = Mapping[str, pd.DataFrame]


def panels(rows: int, columns: int, row_height: float = 2.2, **shared: Any) -> tuple[Figure, np.ndarray]:
    figure = Figure((WIDTH, 0.9 + rows * row_height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def nothing_to_draw(reason: str) -> Figure:
    figure = Figure((WIDTH, 1.2), layout="constrained")
    figure.text(0.5, 0.7, reason, ha="center")
    return figure


def levels(column: pd.Series) -> list:
    return list(dict.fromkeys(column))


def wrap(text: object, width: int) -> str:
    return textwrap.fill(readable(text), width, break_long_words=False)


def look(index: int, name: str = "") -> dict[str, Any]:
    """The colour and marker of a model, by its label, or of the `index`th of any other series."""
    return MODEL_STYLES.look(index, name)


def with_enough_seeds(rows: pd.DataFrame) -> pd.DataFrame:
    """For a main figure. One or two trainings say too little of what rearing gives, and stay in the appendix."""
    return rows[~rows["model"].isin(MODEL_STYLES.few_seeds)]


def legend(figure: Figure, names: Sequence[str], *extra: Artist, hollow: Sequence[str] = ()) -> None:
    marks = (
        Line2D([], [], linestyle="", fillstyle="none" if name in hollow else "full", **look(index, name))
        for index, name in enumerate(names)
    )
    handles = [*marks, *extra]
    labels = [*map(readable, names), *(str(handle.get_label()) for handle in extra)]
    columns = max(min(len(labels), 125 // (max(map(len, labels), default=0) + 6)), 1)
    if labels:
        figure.legend(handles, labels, loc="outside upper center", ncols=columns, handletextpad=0.3, columnspacing=1.2)


def more_in_the_table(left_out: int) -> list[Artist]:
    """Give a legend's note on the rows that a figure has no room for."""
    return [Patch(visible=False, label=f"({left_out} more in the table)")] if left_out else []


def reach(rows: pd.DataFrame) -> np.ndarray:
    return np.nan_to_num([rows["estimate"] - rows["low"], rows["high"] - rows["estimate"]]).clip(min=0)


def intervals(
    axes: Axes,
    rows: pd.DataFrame,
    category: str,
    series: str,
    names: Sequence[str],
    *,
    categories: Sequence[str] | None = None,
    across: bool = False,
    zero: float | None = 0,
) -> None:
    """Estimates with their intervals, side by side for each series. With `across`, the categories run down the side."""
    categories = list(categories or levels(rows[category]))
    step = min(0.75 / max(len(names), 1), 0.18)
    for index, name in enumerate(names):
        some = rows[(rows[series] == name) & rows[category].isin(categories)]
        places = pd.Index(categories).get_indexer(some[category]) + (index - (len(names) - 1) / 2) * step
        if across:
            axes.errorbar(some["estimate"], places, xerr=reach(some), linestyle="", **look(index, name))
        else:
            axes.errorbar(places, some["estimate"], yerr=reach(some), linestyle="", **look(index, name))
    axis = axes.yaxis if across else axes.xaxis
    axis.set_ticks(range(len(categories)), list(map(readable, categories)))
    axis.grid(False)
    if across:
        axes.set_ylim(len(categories) - 0.5, -0.5)
    else:
        axes.set_xlim(-0.5, len(categories) - 0.5)
    if zero is not None:
        (axes.axvline if across else axes.axhline)(zero, color=GREY, linewidth=0.7, zorder=1)


def interval_panels(
    rows: pd.DataFrame, category: str, by: list[str], unit: str, names: dict[str, str], *extra: Line2D, **options: Any
) -> Figure:
    """Draw each model's `intervals` in a panel for each level of `by`, whose first of two columns gives the rows.

    `names` are what some levels are called. Those follow the others, in that order.
    """
    if rows.empty:
        return nothing_to_draw("No model has scores for this figure.")
    rows = rows.replace(dict.fromkeys((category, *by), STIMULI | names))
    in_order = partial(sorted, key=lambda level: [*names.values()].index(level) if level in names.values() else -1)
    models, titles, across = levels(rows["model"]), in_order(levels(rows[by[-1]])), options.get("across", False)
    lines = list(rows.groupby(by[0], sort=False)) if by[1:] else [("", rows)]
    height = 0.6 + rows[category].nunique() * (0.15 + 0.05 * len(models)) if across else 1.4 + 0.4 / len(lines)
    figure, grid = panels(len(lines), len(titles), height, sharex=across, sharey=True)
    for line, (heading, own) in zip(grid, lines, strict=True):
        for axes, title in zip(line, titles, strict=True):
            some = own[own[by[-1]] == title]
            categories = in_order(levels((rows if across or some.empty else some)[category]))
            intervals(axes, some, category, "model", models, categories=categories, **options)
            axes.set(title=title, xlabel=unit * (across and heading == lines[-1][0]))
            axes.tick_params(axis="x", labelsize=6.5 if titles[3:] else 8)
        line[0].set_ylabel(f"{heading}\n{unit * (not across)}".strip(), fontsize=7.5)
    legend(figure, models, *extra)
    return figure


def curves(axes: Axes, rows: pd.DataFrame, names: Sequence[str], most_ticks: int = 6) -> None:
    """Draw the estimates of these models against the words seen."""
    for index, name in enumerate(names):
        some = rows[rows["model"] == name]
        apart = 1.05 ** (index - (len(names) - 1) / 2)  # so that no interval hides another
        axes.errorbar(apart * some["words_seen"], some["estimate"], yerr=reach(some), **look(index, name))
    axes.axhline(0, color=GREY, linewidth=0.7)
    words_axis(axes, rows["words_seen"], most_ticks)


def learning_curves(rows: pd.DataFrame, panel: str, titles: Mapping[str, str], unit: str) -> Figure:
    names, groups = levels(rows["model"]), levels(rows[panel])
    columns = min(len(groups), 2) if len(groups) <= 8 else 3
    figure, grid = panels(-(-len(groups) // columns), columns, 2.2 if columns < 3 else 1.8)
    for axes, group in zip(grid.flat, groups, strict=False):
        own = rows[rows[panel] == group]
        curves(axes, own, names)
        axes.set_title(wrap(titles.get(group, group), 50 if columns < 3 else 32))
        axes.set_ylabel(own["measure"].iloc[0] if "measure" in own else unit)
    hide_unused(grid, len(groups))
    legend(figure, names)
    return figure


def words_axis(axes: Axes, words_seen: pd.Series, most_ticks: int = 6) -> None:
    """Make the x axis a logarithmic one of words seen, with ticks at those that were measured."""
    seen = sorted(set(words_seen.dropna()))
    seen = [count for count, later in zip(seen, [*seen[1:], np.inf], strict=True) if later > 1.4 * count]  # with room
    ticks = seen[:: -(-len(seen) // most_ticks) or 1]
    axes.set(xscale="log", xlabel="Words seen in training")
    axes.set_xticks(ticks, list(map(short, ticks)))
    axes.minorticks_off()


def short(count: float) -> str:
    size, suffix = next((pair for pair in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if count >= pair[0]), (1, ""))
    return f"{float(f'{count / size:.2g}'):g}{suffix}"


def hide_unused(grid: np.ndarray, used: int) -> None:
    for axes in grid.flat[used:]:
        axes.set_visible(False)


def save(figure: Figure, *files: Path) -> None:
    if figure.axes and (layout := figure.get_layout_engine()):  # or each file would lay it out again
        layout.execute(figure)
        figure.set_layout_engine(None)
    for file in files:
        with writing(file) as draft:
            figure.savefig(
                draft, format=file.suffix[1:], metadata={"CreationDate": None} if file.suffix == ".pdf" else {}
            )
