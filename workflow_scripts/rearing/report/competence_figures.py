"""The figures of a competence report."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rearing.report.markup import readable
from rearing.report.style import (
    GREY,
    WIDTH,
    Tables,
    hide_unused,
    legend,
    levels,
    look,
    panels,
    reach,
    short,
    words_axis,
)
from rearing.study.competence import CONTRASTS, WHOLE_SUITE

ROW_INCHES = 0.112
ROWS_IN_ONE_COLUMN = 36
LONGEST_LABEL = 42
SUITE_TITLES = {"blimp": "BLiMP", "zorro": "Zorro", "posh": "PoSH-Bench", "syntaxgym": "SyntaxGym"}


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    report, curves = tables["competence"], tables["competence_curves"]
    if not report.empty:
        yield "competence", _each_test(report)
    if not curves.empty:
        yield "competence_curves", _over_training(curves, report[report["reference"]])


def suite_title(suite: str) -> str:
    return SUITE_TITLES.get(suite) or readable(suite).capitalize()


def _shortened(test: str) -> str:
    """The end of a long name is kept, since that is where two of BLiMP's differ."""
    text = readable(test)
    return text if len(text) <= LONGEST_LABEL else f"{text[:14]}…{text[15 - LONGEST_LABEL :]}"


def _each_test(report: pd.DataFrame) -> Figure:
    """A row for each test, sorted within its suite by the first model's accuracy, under a row for the suite's name."""
    names, lines = levels(report["model"]), list[tuple[str, str]]()
    for suite, own in report[report["test"] != WHOLE_SUITE].groupby("suite", sort=False):
        ranked = own if suite == CONTRASTS else own.sort_values("estimate", ascending=False, kind="stable")
        tests = levels(pd.concat([ranked.loc[ranked["model"] == names[0], "test"], own["test"]]))
        lines += [(suite, ""), *((suite, test) for test in tests)]
    columns = 1 + (len(lines) > ROWS_IN_ONE_COLUMN)
    rows = -(-len(lines) // columns)
    figure = Figure((WIDTH, 1.2 + rows * ROW_INCHES), layout="constrained")
    for column, axes in enumerate(figure.subplots(1, columns, squeeze=False)[0]):
        _column(axes, report, names, lines[column * rows : (column + 1) * rows])
        axes.set_ylim(rows - 0.4, -0.6)
    legend(
        figure,
        names,
        Line2D([], [], color=GREY, marker="|", linestyle="", label="chance"),
        hollow=levels(report["model"][report["reference"]]),
    )
    return figure


def _column(axes: Axes, report: pd.DataFrame, names: list[str], lines: list[tuple[str, str]]) -> None:
    places = {line: place for place, line in enumerate(lines)}
    shown = report.assign(place=[places.get(line) for line in zip(report["suite"], report["test"], strict=True)])
    shown = shown.dropna(subset="place")
    axes.plot(100 * shown["chance"], shown["place"], "|", color=GREY, markersize=8)
    for index, name in enumerate(names):
        some, style = shown[shown["model"] == name], look(index, name)
        if some["reference"].all():
            axes.plot(100 * some["estimate"], some["place"], linestyle="", fillstyle="none", markersize=3.5, **style)
        else:
            axes.errorbar(
                100 * some["estimate"], some["place"], xerr=100 * reach(some), linestyle="", zorder=3, **style
            )
    axes.set_yticks(range(len(lines)), [_shortened(test) or suite_title(suite) for suite, test in lines], fontsize=6.5)
    for label, (_, test) in zip(axes.get_yticklabels(), lines, strict=True):
        label.set_fontweight("normal" if test else "bold")
    axes.tick_params(axis="y", length=0)
    axes.set(xlim=(-4, 104), xticks=[0, 50, 100], xlabel="Accuracy (%)")
    learned = shown[shown["model"] == names[0]].dropna(subset="learned_at")
    beside: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "fontsize": 6.5, "va": "center"}
    for place, words in zip(learned["place"], learned["learned_at"], strict=True):
        axes.text(1.02, place, short(words), **beside)
    if len(learned):
        axes.text(1.02, -1.5, "Learned\nby", **beside)


def _over_training(curves: pd.DataFrame, references: pd.DataFrame) -> Figure:
    def of_suites(rows: pd.DataFrame) -> pd.DataFrame:
        own = rows[rows["suite"] != CONTRASTS]
        return own.drop_duplicates(["model", "suite", "words_seen"], keep="last")

    curves, references = of_suites(curves), of_suites(references)
    names, suites = levels(pd.concat([curves, references])["model"]), levels(curves["suite"])
    figure, grid = panels(-(-len(suites) // 4) or 1, min(len(suites), 4) or 1, 1.5, sharey=True)
    for axes, suite in zip(grid.flat, suites, strict=False):
        own = curves[curves["suite"] == suite].sort_values("words_seen")
        seen = np.unique(own["words_seen"])
        for index, name in enumerate(names):
            some, style = own[own["model"] == name], look(index, name)
            axes.errorbar(some["words_seen"], 100 * some["estimate"], yerr=100 * reach(some), **style)
            for level in references.query("suite == @suite and model == @name")["estimate"]:
                axes.plot(seen[[0, -1]], [100 * level] * 2, linestyle="--", fillstyle="none", **style)
        axes.axhline(100 * own["chance"].iloc[0], color=GREY, linewidth=0.7)
        axes.set_title(suite_title(suite))
        words_axis(axes, own["words_seen"], 4)
    grid[0, 0].set_ylabel("Accuracy (%)")
    hide_unused(grid, len(suites))
    legend(figure, names, Line2D([], [], color=GREY, linewidth=0.7, label="chance"), hollow=levels(references["model"]))
    return figure
