"""The figure of each test's estimate under each reasonable choice of analysis."""

import pandas as pd
from matplotlib.figure import Figure

from rearing.report.style import hide_unused, intervals, legend, levels, panels, wrap

USUAL = "main analysis"


def draw_choices(effects: pd.DataFrame, choices: pd.DataFrame, series: str = "model") -> Figure:
    """A panel for each test of `choices`. `series` is the column that sets colours."""
    tests = levels(choices["test"])
    usual = effects[effects["test"].isin(tests) & effects["deciding"] & effects[series].isin(choices[series])]
    rows = pd.concat([usual.assign(choice=USUAL), choices])
    names, categories, columns = levels(rows[series]), levels(rows["choice"]), min(len(tests), 4)
    height = 0.5 + len(categories) * (0.1 + 0.04 * len(names))
    figure, grid = panels(-(-len(tests) // columns), columns, height, sharey=True)
    for axes, test in zip(grid.flat, tests, strict=False):
        own = rows[rows["test"] == test]
        intervals(axes, own, "choice", series, names, categories=categories, across=True)
        axes.axhspan(-0.5, 0.5, color="#EEEEEE", zorder=0)
        axes.set(title=wrap(test, 22), xlabel=wrap(own["measure"].iloc[0], 26))
    hide_unused(grid, len(tests))
    legend(figure, names)
    return figure
