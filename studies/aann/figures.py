from collections.abc import Iterator
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rearing.report.looks import RELEASED, of_origin
from rearing.report.style import (
    GREY,
    STIMULI,
    Tables,
    interval_panels,
    intervals,
    legend,
    levels,
    panels,
    with_enough_seeds,
)

from .measures import CHANCE, FOILS

FIRST_EXPERIMENT = ("unedited", "no_aann", "anan", "naan", "anan_300", "naan_300")
NAMES = {"slor": "SLOR", "logprob": "Log-probability", "aann": "AANN test", "anan": "ANAN test", "naan": "NAAN test"}
THEIR_LOOK: dict[str, Any] = of_origin(RELEASED) | {"linestyle": ""}
THEIRS = Line2D([], [], label="Misra & Mahowald’s networks (100M words)", **THEIR_LOOK)


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    arms = tables["arms"].query("analysis == 'robust' and items == 'sound'")
    arms = arms[(arms["stimuli"] == arms["stimuli"].iloc[0]) & ~arms["arm"].str.contains("second rate")]
    slor = arms.query("order == 'aann' and measure == 'slor'")
    varied = slor["arm"].str.startswith(("low_", "high_"))
    yield "main", _main(arms.query("order == 'aann'"))
    yield "orders", _orders(arms[arms["arm"].isin(FIRST_EXPERIMENT)])
    yield "ablations", _mean_slor(slor[~varied & ~slor["arm"].isin(FIRST_EXPERIMENT[2:])])
    if varied.any():
        yield "variability", _mean_slor(slor[varied])
    margins = _margins(arms.query("order == 'aann' and arm == 'unedited'"))
    yield "foils", interval_panels(margins, "foil", ["stimuli", "measure"], "Lead (nats a token)", NAMES)


def _quantity(rows: pd.DataFrame, name: str, factor: float = 1) -> pd.DataFrame:
    return rows.assign(
        estimate=factor * rows[name], low=factor * rows[f"{name}_low"], high=factor * rows[f"{name}_high"]
    )


def _mark_theirs(axes: Axes, rows: pd.DataFrame, labels: list[str], name: str, factor: float = 1) -> None:
    theirs = rows.dropna(subset=f"misra_mahowald_{name}")
    places = pd.Index(labels).get_indexer(theirs["arm_label"])
    axes.plot(factor * theirs[f"misra_mahowald_{name}"], places, **THEIR_LOOK)


def _main(arms: pd.DataFrame) -> Figure:
    first = arms[arms["arm"].isin(FIRST_EXPERIMENT[:4]) & (arms["measure"] == "slor")]
    models, labels = levels(with_enough_seeds(arms)["model"]), levels(first["arm_label"]) or ["no scores"]
    figure, ((left, right),) = panels(1, 2, 1.4)
    accuracies = _quantity(first, "accuracy", 100)
    intervals(left, accuracies, "arm_label", "model", models, categories=labels, across=True, zero=None)
    _mark_theirs(left, first, labels, "accuracy", 100)
    left.axvline(100 * CHANCE, color=GREY, linewidth=0.7, linestyle="--")
    left.set(xlabel="Accuracy (%); the dashes are chance", ylabel="Training corpus", xlim=(0, 100))
    margins = _margins(arms.query("arm == 'unedited' and measure == 'logprob'"))
    intervals(right, margins, "foil", "model", models, categories=FOILS, across=True)
    right.set(xlabel="Lead (nats a token)", ylabel="Corruption")
    legend(figure, models, THEIRS)
    return figure


def _orders(arms: pd.DataFrame) -> Figure:
    rows, by = _quantity(arms, "accuracy", 100), ["measure", "order"]
    unit = f"Accuracy (%)\n{STIMULI[arms['stimuli'].iloc[0]]}"
    figure = interval_panels(rows, "arm_label", by, unit, NAMES, THEIRS, across=True, zero=100 * CHANCE)
    for axes, (measure, order) in zip(figure.axes, product(*(levels(arms[key]) for key in by)), strict=True):
        own = arms[(arms["measure"] == measure) & (arms["order"] == order)]
        _mark_theirs(axes, own, levels(arms["arm_label"]), "accuracy", 100)
        axes.set_xlim(-4, 104)
    figure.supylabel("Training corpus", fontsize=8)
    return figure


def _mean_slor(rows: pd.DataFrame) -> Figure:
    rows = rows.sort_values("arm", key=lambda arm: arm.str.startswith("no_aann"), kind="stable")
    rows, unit = _quantity(rows, "score"), "Mean SLOR (nats a token)"
    figure = interval_panels(rows, "arm_label", ["stimuli"], unit, {}, THEIRS, across=True, zero=None)
    for axes in figure.axes:
        _mark_theirs(axes, rows, levels(rows["arm_label"]), "score")
        axes.set_ylabel("Training corpus")
    return figure


def _margins(arms: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([_quantity(arms, f"margin_{foil}").assign(foil=foil) for foil in FOILS])
