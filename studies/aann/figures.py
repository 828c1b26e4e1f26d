from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rearing.report.looks import RELEASED, of_origin
from rearing.report.style import GREY, STIMULI, Tables, intervals, legend, levels, panels, with_enough_seeds

from .measures import CHANCE, FOILS

FIRST_EXPERIMENT = ("unedited", "no_aann", "anan", "naan", "anan_300", "naan_300")
MEASURES = {"slor": "SLOR", "logprob": "Log-probability"}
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
    yield "foils", _foils(arms.query("order == 'aann' and arm == 'unedited'"))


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
    intervals(
        left, _quantity(first, "accuracy", 100), "arm_label", "model", models, categories=labels, across=True, zero=None
    )
    _mark_theirs(left, first, labels, "accuracy", 100)
    left.axvline(100 * CHANCE, color=GREY, linewidth=0.7, linestyle="--")
    left.set(xlabel="Accuracy (%); the dashes are chance", ylabel="Training corpus", xlim=(0, 100))
    unedited = arms.query("arm == 'unedited' and measure == 'logprob'")
    margins = pd.concat([_quantity(unedited, f"margin_{foil}").assign(foil=foil) for foil in FOILS])
    intervals(right, margins, "foil", "model", models, categories=FOILS, across=True)
    right.set(xlabel="Lead (nats a token)", ylabel="Corruption")
    legend(figure, models, THEIRS)
    return figure


def _orders(arms: pd.DataFrame) -> Figure:
    models, labels = levels(arms["model"]), levels(arms["arm_label"])
    figure, grid = panels(2, 3, 0.6 + 0.3 * len(labels), sharex=True, sharey=True)
    for row, (measure, title) in zip(grid, MEASURES.items(), strict=True):
        for axes, order in zip(row, ("aann", "anan", "naan"), strict=True):
            own = arms[(arms["measure"] == measure) & (arms["order"] == order)]
            intervals(
                axes,
                _quantity(own, "accuracy", 100),
                "arm_label",
                "model",
                models,
                categories=labels,
                across=True,
                zero=None,
            )
            _mark_theirs(axes, own, labels, "accuracy", 100)
            axes.axvline(100 * CHANCE, color=GREY, linewidth=0.7, linestyle="--")
            axes.set(title=f"{order.upper()} test, by {title if measure == 'slor' else title.lower()}", xlim=(-4, 104))
        row[0].set_ylabel("Training corpus")
    grid[1, 1].set_xlabel(f"Accuracy (%) · {STIMULI[arms['stimuli'].iloc[0]]}")
    legend(figure, models, THEIRS)
    return figure


def _mean_slor(rows: pd.DataFrame) -> Figure:
    models, labels = (
        levels(rows["model"]),
        levels(rows.sort_values("arm", key=lambda arm: arm.str.startswith("no_aann"), kind="stable")["arm_label"]),
    )
    figure, grid = panels(1, 1, 0.6 + 0.22 * len(labels))
    intervals(
        grid[0, 0], _quantity(rows, "score"), "arm_label", "model", models, categories=labels, across=True, zero=None
    )
    _mark_theirs(grid[0, 0], rows, labels, "score")
    grid[0, 0].set(xlabel=f"Mean SLOR (nats a token) · {STIMULI[rows['stimuli'].iloc[0]]}", ylabel="Training corpus")
    legend(figure, models, THEIRS)
    return figure


def _foils(arms: pd.DataFrame) -> Figure:
    models = levels(arms["model"])
    rows = pd.concat([_quantity(arms, f"margin_{foil}").assign(foil=foil) for foil in FOILS])
    figure, grid = panels(1, 2, sharey=True)
    for axes, (measure, title) in zip(grid.flat, MEASURES.items(), strict=True):
        intervals(axes, rows[rows["measure"] == measure], "foil", "model", models, categories=FOILS)
        axes.set(title=title, xlabel=f"Corruption · {STIMULI[arms['stimuli'].iloc[0]]}")
    grid[0, 0].set_ylabel("AANN less corruption (nats a token)")
    legend(figure, models)
    return figure
