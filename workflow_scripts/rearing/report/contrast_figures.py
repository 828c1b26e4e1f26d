"""The figures of the contrasts that a study declares."""

from collections.abc import Iterator
from itertools import product

import pandas as pd
from matplotlib.figure import Figure

from rearing.report.cross_table import draw_effects
from rearing.report.markup import readable
from rearing.report.style import (
    GREY,
    Tables,
    curves,
    hide_unused,
    intervals,
    learning_curves,
    legend,
    levels,
    look,
    more_in_the_table,
    panels,
    reach,
    words_axis,
    wrap,
)
from rearing.study.reading_times import FULL, GAIN, SURPRISALS, TOTAL
from rearing.study.settings import UNITS
from rearing.study.targets import ALL_OTHERS, ALL_TARGETS

MOST_PANELS = 12
MOST_LINES = 4  # in one panel
MOST_IN_ONE_KEY = 8  # conditions; with more, each panel names its own
LAGS = dict(zip([*SURPRISALS, TOTAL], ["this one", "one back", "two back", "all three"], strict=True))
AXES = {name: f"Contrast ({unit})" for name, unit in UNITS.items()}
AXES |= {"slor": "SLOR (nats a token)", "accuracy": "Share of items that meet the prediction"}


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    effects = tables["effects"]
    if len(effects):
        yield "contrasts", _contrasts(effects[~effects["role"].str.contains(" vs ")])
        yield "regions", _regions(tables["means"])
    for name, figure in (
        ("design", draw_effects),
        ("design_learning", _design_learning),
        ("doses", _doses),
        ("targets", lambda changes: _targets(_without_bystanders(changes, tables))),
        ("reading_times", _reading_times),
    ):
        if name in tables and len(tables[name]):
            yield name, figure(tables[name])
    if len(tables["learning"]):
        yield "learning", _over_training(tables["learning"])


def _contrasts(effects: pd.DataFrame) -> Figure:
    models, measures = levels(effects["model"]), levels(effects["measure"])
    heights = [0.2 + 0.17 * (effects["measure"] == measure).sum() for measure in measures]
    figure, grid = panels(len(measures), 1, 0.4 + sum(heights) / len(heights), height_ratios=heights)
    for axes, measure in zip(grid.flat, measures, strict=True):
        intervals(axes, effects[effects["measure"] == measure], "test", "model", models, across=True)
        axes.set_xlabel(AXES[measure])
    legend(figure, models)
    return figure


def _regions(means: pd.DataFrame) -> Figure:
    """Of contrasts on the same sentences, only the first is drawn. One with many conditions is left to the table."""
    is_legible = means.groupby("contrast")["condition"].transform("nunique") <= MOST_LINES + 2
    means = means[is_legible] if is_legible.any() else means
    rows = means.drop_duplicates(["model", "condition", "region", "estimate"])
    groups = list(rows.groupby(["contrast", "model"], sort=False).groups)[:MOST_PANELS]
    conditions = levels(means["condition"])
    has_one_key = len(conditions) <= MOST_IN_ONE_KEY
    groups, columns = (groups, 1 + (len(groups) > 2)) if has_one_key else (groups[: MOST_PANELS // 2], 1)
    figure, grid = panels(-(-len(groups) // columns), columns, 1.35)
    for axes, (contrast, model) in zip(grid.flat, groups, strict=False):
        own = means[(means["contrast"] == contrast) & (means["model"] == model)]
        conditions = conditions if has_one_key else levels(own["condition"])
        for condition, some in own.groupby("condition", sort=False):
            index = conditions.index(condition)
            shift = 0.3 * (index / len(conditions) - 0.5)
            places, style = some["region_number"] + shift, look(index) | {"label": readable(condition)}
            axes.errorbar(places, some["estimate"], yerr=reach(some), **style)
        if not has_one_key:
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), fontsize=7, labelspacing=0.1)
        names = own.drop_duplicates("region_number").sort_values("region_number")
        axes.set_xticks(names["region_number"], [wrap(name, 12) for name in names["region"]])
        axes.set(
            title=wrap(f"{contrast}: {model}", (110 if has_one_key else 80) // columns),
            ylabel="Masked score (bits)" if "pseudo-log" in model else "Surprisal (bits)",
        )
    hide_unused(grid, len(groups))
    legend(figure, conditions * has_one_key)
    return figure


def _design_learning(changes: pd.DataFrame) -> Figure:
    rows = changes[changes["contrast"].isin(levels(changes["contrast"])[:MOST_PANELS])]
    series = rows["label"] if rows["model"].nunique() == 1 else rows["model"] + ", " + rows["label"]
    return _over_training(rows.assign(model=series, measure="Change in " + rows["measure"]))


def _over_training(rows: pd.DataFrame) -> Figure:
    """Lines that would hide each other get a row each, which leaves room for only the first three contrasts."""
    if len(everyone := levels(rows["model"])) <= MOST_LINES:
        return learning_curves(rows, "contrast", {}, "")
    names, contrasts = everyone[:MOST_PANELS], levels(rows.sort_values("is_level", kind="stable")["contrast"])[:3]
    figure, grid = panels(len(names), len(contrasts), 0.62, sharex=True, sharey="col")
    for (row, name), (column, contrast) in product(enumerate(names), enumerate(contrasts)):
        curves(axes := grid[row, column], own := rows[rows["contrast"] == contrast], [name], 4)
        title = f"{wrap(contrast, 30)}\n({own['measure'].iloc[0].lower()})"
        axes.set(title=title * (row == 0), xlabel=axes.get_xlabel() * (name == names[-1]))
        axes.set_ylabel(wrap(name, 18) * (column == 0), rotation=0, ha="right", va="center")
    legend(figure, [], *more_in_the_table(len(everyone) - len(names)))
    return figure


def _doses(doses: pd.DataFrame) -> Figure:
    """Doses are set at equal steps, since they often run from 0 by powers of ten."""
    models, groups = levels(doses["model"]), list(doses.groupby(["edit", "contrast"], sort=False))[:MOST_PANELS]
    figure, grid = panels(-(-len(groups) // 3), min(len(groups), 3), 2)
    for axes, ((edit, contrast), rows) in zip(grid.flat, groups, strict=False):
        amounts, unit = pd.Index(sorted(set(rows["dose"]))), rows["unit"].iloc[0]
        for index, model in enumerate(models):
            some, shift = rows[rows["model"] == model].sort_values("dose"), 0.06 * (index - (len(models) - 1) / 2)
            axes.errorbar(
                amounts.get_indexer(some["dose"]) + shift, some["estimate"], yerr=reach(some), **look(index, model)
            )
        axes.set_xticks(range(len(amounts)), [f"{amount:,.10g}" for amount in amounts])
        axes.set(
            title=wrap(contrast, 30),
            xlabel=wrap(f"{edit[:1].upper()}{edit[1:]}: {unit}", 80 // grid.shape[1]),
            xlim=(-0.4, len(amounts) - 0.6),
        )
        axes.set_ylabel(wrap(AXES[rows["measure"].iloc[0]], 26))
        axes.axhline(0, color=GREY, linewidth=0.7, zorder=1)
    hide_unused(grid, len(groups))
    legend(figure, models)
    return figure


def _without_bystanders(changes: pd.DataFrame, tables: Tables) -> pd.DataFrame:
    """Those edits of a design that are no control and have no target here. The design's own figure shows them."""
    if not len(tables.get("design", ())):
        return changes
    others = set(tables["design"].query("not control")["label"])
    return changes[~changes["label"].isin(others - set(changes.loc[changes["level"] == ALL_TARGETS, "label"]))]


def _targets(changes: pd.DataFrame) -> Figure:
    models, contrasts = levels(changes["model"]), dict(list(changes.groupby("contrast", sort=False)))
    heights = [own["label"].nunique() * (0.1 + 0.025 * len(models)) for own in contrasts.values()]
    shared = {"sharex": "row", "sharey": "row", "height_ratios": heights}
    figure, grid = panels(len(contrasts), 2, 0.5 + sum(heights) / len(heights), **shared)
    for row, (contrast, own) in zip(grid, contrasts.items(), strict=True):
        edits = levels(own["label"])
        for axes, level, title in zip(row, (ALL_TARGETS, ALL_OTHERS), ("On its targets", "On the rest"), strict=True):
            intervals(axes, own[own["level"] == level], "label", "model", models, categories=edits, across=True)
            unit = (UNITS | {"accuracy": "share of items"})[own["measure"].iloc[0]]
            axes.set(title=title, xlabel=wrap(f"{contrast}: change ({unit})", 45))
    legend(figure, models)
    return figure


def _reading_times(fits: pd.DataFrame) -> Figure:
    """The gain is drawn against the words seen if any model has snapshots."""
    full = fits[fits["fit"] == FULL]
    final, gains, models = full[~full["snapshot"]], full[full["term"] == GAIN], levels(fits["model"])
    figure, ((slopes, gain),) = panels(1, 2)
    named = final.assign(term=final["term"].map(LAGS))
    intervals(slopes, named, "term", "model", models, categories=list(LAGS.values()))
    slopes.set(xlabel="Surprisal of", ylabel="Change in reading time for each bit")
    if gains["snapshot"].any():
        for index, model in enumerate(models):
            own = gains[gains["model"] == model].sort_values("words_seen")
            if own["words_seen"].notna().any():
                gain.errorbar(own["words_seen"], own["estimate"], yerr=reach(own), **look(index, model))
            else:  # How much it has read is not known.
                gain.axhline(own["estimate"].mean(), color=look(index, model)["color"], linestyle="--")
        words_axis(gain, gains["words_seen"])
    else:
        intervals(gain, gains.assign(term=""), "term", "model", models, categories=[""])
    gain.set_ylabel("Gain in held-out log-likelihood\n(nats a word or region)")
    legend(figure, models)
    return figure
