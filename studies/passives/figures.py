from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rearing.report import style
from rearing.report.style import GREY, STIMULI, Tables, interval_panels, legend, levels, look, panels, reach, wrap

HUMAN = "human_drop_digitised"
# The main figure has the first three of these that there are.
IN_THE_MAIN_FIGURE = ("trained", "poster", "gpt2", "released_trigram", "trigram", "bigram")
CORRELATIONS = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "pearson_without_five": "Pearson without\nthe extreme five",
}
RING: dict[str, Any] = {"marker": "o", "markersize": 8, "markerfacecolor": "none", "markeredgecolor": GREY}


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    verbs, classes = (tables[name].query("analysis == 'robust'") for name in ("verbs", "classes"))
    people = verbs.groupby("verb_class")[HUMAN].mean()
    classes = classes.sort_values("verb_class", key=lambda names: -names.map(people), kind="stable")
    figure = interval_panels(classes, "verb_class", ["stimuli"], "Passive drop (nats)", {}, across=True)
    figure.axes[0].set_ylabel("Verb class, by people’s drop (digitised)")
    yield "classes", figure
    deciding = verbs[verbs["stimuli"] == verbs["stimuli"].iloc[0]]
    shown, roles = style.with_enough_seeds(deciding), tables["effects"].groupby("role")["model"].first()
    models = [roles[role] for role in IN_THE_MAIN_FIGURE if roles.get(role) in set(shown["model"])]
    yield "main", _people(shown[shown["model"].isin(models[:3])] if models else deciding)
    yield "people", _people(deciding)
    rows = tables["effects"].query(f"analysis == 'robust' and deciding and test in {list(CORRELATIONS)}")
    unit = "Correlation with people’s\ndrops (digitised)"
    yield "correlations", interval_panels(rows, "test", ["stimuli"], unit, CORRELATIONS)
    yield "frequency", _frequency(tables["frequency"].dropna(subset="log_ratio"))


def _ring_extremes(axes: Axes, rows: pd.DataFrame, x: str, y: str) -> Line2D:
    extreme = rows.nlargest(5, HUMAN)
    label = f"rejected most by people: {', '.join(extreme['verb'])}"
    return axes.plot(extreme[x], extreme[y], linestyle="", label=label, **RING)[0]


def _people(verbs: pd.DataFrame) -> Figure:
    models = levels(verbs["model"])
    figure, grid = panels(-(-len(models) // 3), min(len(models), 3), 1.6)
    for index, (axes, model) in enumerate(zip(grid.flat, models, strict=False)):
        own = verbs[verbs["model"] == model]
        marks = {"linestyle": "", "elinewidth": 0.4, "markersize": 3, **look(index, model)}
        axes.errorbar(own[HUMAN], own["estimate"], yerr=reach(own), **marks)
        ring = _ring_extremes(axes, own, HUMAN, "estimate")
        axes.set(title=wrap(model, 34), xlabel="People’s drop (0-100, digitised)", ylabel="Passive drop (nats)")
    style.hide_unused(grid, len(models))
    ring.set_label(f"{ring.get_label()} · {STIMULI[verbs['stimuli'].iloc[0]]}")
    legend(figure, [], ring)
    return figure


def _frequency(rows: pd.DataFrame) -> Figure:
    if rows.empty:
        return style.nothing_to_draw("No model of this study has a parsed training corpus that holds these verbs.")
    stimuli = levels(rows["stimuli"])
    figure, grid = panels(1, len(stimuli), 2.4, sharey=True)
    for axes, which in zip(grid.flat, stimuli, strict=True):
        own = rows[rows["stimuli"] == which]
        axes.plot(own["log_ratio"], own["drop"], linestyle="", **look(0, rows["model"].iloc[0]))
        ring = _ring_extremes(axes, own, "log_ratio", "drop")
        axes.set(title=STIMULI[which], xlabel="ln((actives + 0.5) / (passives + 0.5))")
        axes.margins(0.12)
    grid[0, 0].set_ylabel(f"Passive drop (nats)\n{rows['model'].iloc[0]}")
    legend(figure, [], ring)
    return figure
