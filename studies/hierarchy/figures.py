from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rearing.report.choice_figure import draw_choices
from rearing.report.looks import PRETRAINED, of_origin
from rearing.report.style import GREY, Tables, hide_unused, intervals, legend, levels, look, panels, reach

CONDITIONS = {
    "bare": "bare infinitive",
    "ecm": "ECM",
    "cp": "full CP",
    "double_ecm": "double ECM",
    "double_cp": "double CP",
}
PROBED = of_origin(PRETRAINED)["color"]
NULLS = ("untrained encoder", "position probe")


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    probes = tables["probes"].query("split == 'test'")
    yield "uuas", _uuas(probes)
    yield "distances", _distances(tables["conditions"], tables["verbs"])
    yield "layers", _layers(tables["layers"], int(probes.loc[probes["chosen"], "layer"].iloc[0]))
    yield "choices", _choices(tables["effects"], tables["choices"])
    yield "trees", _trees(tables["trees"])


def _uuas(probes: pd.DataFrame) -> Figure:
    (figure, ((axes,),)), names = panels(1, 1, 1.6), [probes["model"].iloc[0], *NULLS]
    for index, kind in enumerate(("tree", "untrained", "position")):
        own = probes[probes["kind"] == kind].drop_duplicates("layer").sort_values("layer")
        axes.errorbar(own["layer"], own["uuas"], yerr=1.96 * own["uuas_error"], **look(index, names[index]))
    axes.axhline(probes["linear_uuas"].iloc[0], color=GREY, linestyle="--")
    axes.set(
        xlabel="Layer (0 is the embeddings)",
        ylabel="UUAS (share of edges)",
        xticks=sorted(set(probes["layer"])),
        ylim=(0, 1),
    )
    legend(figure, names, Line2D([], [], color=GREY, linestyle="--", label="linear baseline"))
    return figure


def _distances(conditions: pd.DataFrame, verbs: pd.DataFrame) -> Figure:
    figure, ((axes,),) = panels(1, 1, 2.1)
    named = conditions.assign(condition=conditions["condition"].map(CONDITIONS))
    intervals(
        axes, named, "condition", "model", levels(named["model"]), categories=list(CONDITIONS.values()), zero=None
    )
    line_height = 0.05 * np.ptp([*axes.get_ylim(), *verbs["distance"]])
    for place, condition in enumerate(CONDITIONS):
        own = verbs[verbs["condition"] == condition].sort_values("distance")
        # The labels are spread evenly, so that close verbs stay legible.
        spread = line_height * (np.arange(len(own)) - (len(own) - 1) / 2) + own["distance"].mean()
        axes.plot([place + 0.12] * len(own), own["distance"], ".", color=GREY)
        axes.plot([place + 0.2] * len(own), spread, alpha=0)
        for height, verb in zip(spread, own.itertuples(), strict=True):
            line = {"arrowstyle": "-", "color": "#BBBBBB", "linewidth": 0.4, "relpos": (0, 0.5), "shrinkA": 0}
            axes.annotate(
                verb.matrix_verb,
                (place + 0.12, verb.distance),
                (place + 0.27, height),
                arrowprops=line,
                va="center",
                fontsize=6.5,
            )
    axes.set(ylabel="Probed squared distance (gold: 1 edge)", xlim=(-0.3, len(CONDITIONS) - 0.35))
    legend(figure, levels(named["model"]), Line2D([], [], color=GREY, marker=".", linestyle="", label="one main verb"))
    return figure


def _layers(layers: pd.DataFrame, chosen: int) -> Figure:
    tests, names = levels(layers["test"]), [layers["model"].iloc[0], *NULLS]
    figure, grid = panels(2, 3, 1.8, sharey=True)
    for axes, test in zip(grid.flat, tests, strict=False):
        for index, probe in enumerate(("tree", *NULLS)):
            own = layers[(layers["test"] == test) & (layers["probe"] == probe)]
            axes.errorbar(
                own["layer"] + (0, 0.35, -0.35)[index],
                own["estimate"],
                yerr=reach(own),
                markersize=3,
                **look(index, names[index]),
            )
        axes.axvspan(chosen - 0.5, chosen + 0.5, color="#EEEEEE", zorder=0)
        axes.axhline(0, color=GREY, linewidth=0.7)
        axes.xaxis.get_major_locator().set_params(integer=True)
        axes.set(
            title=" less ".join(CONDITIONS[name] for name in test.split(" over ")), xlabel="Layer (chosen one shaded)"
        )
    hide_unused(grid, len(tests))
    figure.supylabel("Difference in probed distance (edges)", fontsize=8)
    legend(figure, names)
    return figure


def _choices(*tables: pd.DataFrame) -> Figure:
    """As published there is no contrast of CP with ECM among all conditions, so that among single ones stands in."""
    shown = []
    for table in tables:
        rows = table[table["measure"].str.startswith("distance") & ~table["test"].str.contains("beyond|within")]
        rows = rows.assign(test=rows["test"].replace("cp over ecm, single", "cp over ecm"))
        titles = rows["test"].map(
            lambda test: " less ".join(CONDITIONS.get(name, name) for name in test.split(" over "))
        )
        named = rows.assign(test=titles, analysis=rows["analysis"].replace("published", "as published"))
        shown.append(named[~named["test"].str.contains("single")])
    return draw_choices(shown[0], shown[1], "analysis")


def _trees(trees: pd.DataFrame) -> Figure:
    figure, grid = panels(3, 2, 1.05)
    angles = np.linspace(0, np.pi, 40)
    for axes, (condition, title) in zip(grid.flat, CONDITIONS.items(), strict=False):
        own = trees[trees["condition"] == condition]
        words = own["sentence"].iloc[0].split()[:-1]
        gold = set(own.loc[own["tree"] == "gold", ["left", "right"]].itertuples(index=False, name=None))
        for edge in own.itertuples():
            side, radius = 1 if edge.tree == "gold" else -1, (edge.right - edge.left) / 2
            right = (edge.left, edge.right) in gold
            colour = "black" if side > 0 else PROBED
            x, y = edge.left + radius * (1 + np.cos(angles)), side * (0.35 + np.sqrt(radius) * np.sin(angles))
            axes.plot(x, y, color=colour, linestyle="-" if right else "--")
        for place, word in enumerate(words):
            axes.text(place, 0, word, ha="center", va="center", fontsize=7)
        axes.set(title=title, xlim=(-0.6, len(words) - 0.4), ylim=(-2.6, 2.6))
        axes.axis("off")
    hide_unused(grid, len(CONDITIONS))
    keys = (
        ("black", False, "gold edge"),
        (PROBED, False, "predicted rightly"),
        (PROBED, True, "predicted wrongly"),
    )
    legend(
        figure,
        [],
        *(Line2D([], [], color=colour, linestyle="--" if wrong else "-", label=label) for colour, wrong, label in keys),
    )
    return figure
