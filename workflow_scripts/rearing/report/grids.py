"""Effects as numbers in a grid, which stay legible where there are too many for bars, and in grey."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from rearing.report.looks import REARED, of_origin
from rearing.report.style import GREY, WIDTH, hide_unused, legend, levels, panels, reach, words_axis, wrap
from rearing.study.settings import UNITS

FALLS, RISES = "#8FBFDF", "#FBE3B4"  # darker and lighter in grey too


def _written(value: float, measure: str, sign: str = "") -> str:
    text = f"{100 * value:{sign}.1f}" if measure == "accuracy" else f"{value:{sign}.2f}"
    return text.replace("-", "−") if float(text) else text.lstrip("+-")


def draw_grid(axes: Axes, cells: pd.DataFrame, down: Sequence[str], across: Sequence[str], size: float) -> None:
    """`cells` has a `row` and a `column` for each estimate. One that is `claimed` gets a frame."""
    for cell in cells.dropna(subset="estimate").itertuples():
        x, y, is_clear = across.index(cell.column), down.index(cell.row), cell.low > 0 or cell.high < 0
        fill = (FALLS if cell.estimate < 0 else RISES) if is_clear else "white"
        axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=fill, edgecolor="#CCCCCC", linewidth=0.5))
        if getattr(cell, "claimed", False):
            axes.add_patch(Rectangle((x - 0.47, y - 0.46), 0.94, 0.92, fill=False, linewidth=0.9, zorder=3))
        change, weight = _written(cell.estimate, cell.measure, "+"), "bold" if is_clear else "normal"
        axes.text(x, y - 0.17, change, ha="center", va="center", fontsize=size, fontweight=weight)
        half = f"±{_written((cell.high - cell.low) / 2, cell.measure)}"
        axes.text(x, y + 0.24, half, ha="center", va="center", fontsize=max(size - 1.5, 6.5), color="#333333")
    axes.set(xlim=(-0.5, len(across) - 0.5), ylim=(len(down) - 0.5, -0.5))
    axes.set(xticks=range(len(across)), yticks=range(len(down)))
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    axes.grid(False)
    axes.spines[:].set_visible(False)


def draw_matrix(matrix: pd.DataFrame) -> Figure:
    titles, edits, columns = (levels(matrix[name]) for name in ("panel", "label", "column"))
    across = min(len(titles), 2)
    figure = Figure((WIDTH, 0.2 + -(-len(titles) // across) * (0.5 + 0.31 * len(edits))), layout="constrained")
    grid = figure.subplots(-(-len(titles) // across), across, squeeze=False, sharey=True)
    for axes, title in zip(grid.flat, titles, strict=False):
        own = matrix[matrix["panel"] == title]
        draw_grid(axes, own.rename(columns={"label": "row"}), edits, columns, 8.5)
        axes.set_xticklabels([wrap(name, 45 // len(columns)) for name in columns])
        axes.set_yticklabels([wrap(edit, 18) for edit in edits])
        axes.set_title(f"{title} ({UNITS[own['measure'].iloc[0]]})", fontweight="bold")
    hide_unused(grid, len(titles))
    return figure


def draw_matrix_over_training(matrix: pd.DataFrame, changes: pd.DataFrame) -> Figure:
    """Draw the cells of the matrix's first panel. `changes` is the table `design_learning`."""
    cells, look = matrix[matrix["panel"] == matrix["panel"].iloc[0]], of_origin(REARED)
    edits, columns = levels(cells["edit"]), levels(cells["column"])
    figure, grid = panels(len(edits), len(columns), 0.88, sharex=True, sharey="col")
    for cell in cells.itertuples():
        axes = grid[edits.index(cell.edit), columns.index(cell.column)]
        own = changes[(changes["contrast"] == cell.test) & (changes["edit"] == cell.edit)].sort_values("words_seen")
        axes.plot(own["words_seen"], own["unedited"], color="black", linewidth=0.9)
        axes.errorbar(own["words_seen"], own["edited"], yerr=reach(own), linestyle=":", **look)
        axes.axhline(0.5 * (cell.measure == "accuracy"), color=GREY, linewidth=0.7, zorder=1)
        words_axis(axes, own["words_seen"])
        axes.set(title=cell.column * (cell.edit == edits[0]), ylabel=wrap(cell.label, 10) * (cell.column == columns[0]))
        axes.set_xlabel(axes.get_xlabel() * (cell.edit == edits[-1]))
    unit = cells["measure"].iloc[0]
    figure.supylabel("Accuracy" if unit == "accuracy" else f"Contrast ({UNITS[unit]})", fontsize=8)
    without = Line2D([], [], color="black", linewidth=0.9, label="runs without the row’s edit")
    legend(figure, [], without, Line2D([], [], linestyle=":", label="runs with it", **look))
    return figure
