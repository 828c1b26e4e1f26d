"""The paper's opening figure: each claim's published value beside ours, on the same scale."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from rearing.io.stored import read_measurement
from rearing.report.looks import PRETRAINED, REARED, RELEASED, of_origin
from rearing.report.markup import readable
from rearing.report.style import GREY, WIDTH, legend, levels, nothing_to_draw, reach, save
from rearing.report.tables import write_table_csv
from rearing.study.claims import Claims, Value, load_claims
from rearing.study.findings import player_of
from rearing.study.setup import Setup

COLUMNS = ["study", "claim", "label", "unit", "published", "estimate", "low", "high", "model", "evidence"]
EVIDENCE = {
    "reproduced": ("reproduced: their model and stimuli", of_origin(PRETRAINED)),
    "reanalysed": ("reanalysed: their released scores", of_origin(RELEASED)),
    "conceptual": ("conceptual: our stimuli or method", of_origin(PRETRAINED, 1) | {"markersize": 7}),
    "reared": ("reared: models trained here", of_origin(REARED)),
}
THEIRS: Any = {"color": "black", "marker": "|", "markersize": 9, "markeredgewidth": 1.3, "linestyle": ""}


def _ours(value: Value, claims: Claims, effects: pd.DataFrame) -> Any:
    """By the authors' analysis and stimuli where the study has those, and never by a model that is too small."""
    rows = effects[(effects["test"] == value.test) & effects["estimate"].notna()]
    rows = rows[rows["measure"] == value.measure] if value.measure else rows[rows["deciding"]]
    tests = list(rows.sort_values("analysis", kind="stable").itertuples())
    for role in (value.role, *claims.role(value.role).beside):
        player, large_enough = player_of(claims, role, tests)
        if player and large_enough and (own := [row for row in tests if row.role == player]):
            return own[0]
    return None


def compared_claims(root: Path, setups: Mapping[str, Setup]) -> list[tuple]:
    rows = []
    for name, setup in setups.items():
        if not (path := setup.study.file("claims.yaml")):
            continue
        claims, effects = load_claims(path), read_measurement(root / "analyses" / name / "effects.parquet")
        for number, value in ((number, value) for number, claim in claims.claims.items() for value in claim.values):
            if ours := _ours(value, claims, effects):
                estimate, *ends = (value.plus + value.times * one for one in (ours.estimate, ours.low, ours.high))
                about = (name, number, value.label, value.unit, value.published)
                rows.append((*about, estimate, *sorted(ends), ours.model, ours.evidence))
    return rows


def draw_comparison(rows: pd.DataFrame) -> Figure:
    """A panel for each unit."""
    if rows.empty:
        return nothing_to_draw("This run measures no value that was published.")
    units = rows.groupby("unit", sort=False)
    figure = Figure((WIDTH, 0.55 + 0.125 * len(rows) + 0.42 * len(units)), layout="constrained")
    grid = figure.subplots(len(units), 1, squeeze=False, height_ratios=units.size().to_numpy() + 0.3)
    for axes, (unit, own) in zip(grid.flat, units, strict=True):
        own = own.reset_index(drop=True)
        for evidence, some in own.groupby("evidence"):
            style = EVIDENCE.get(evidence, EVIDENCE["reared"])[1]
            axes.errorbar(some["estimate"], some.index, xerr=reach(some), linestyle="", **style)
        axes.plot(own["published"], own.index, zorder=3, **THEIRS)
        axes.axvline(0, color=GREY, linewidth=0.7, zorder=1)
        axes.set_yticks(own.index, list(map(readable, own["label"])), fontsize=7.5)
        axes.set_xlabel(unit, labelpad=1)
        axes.set_ylim(len(own) - 0.4, -0.6)
    shown = (EVIDENCE[kind] for kind in EVIDENCE if kind in levels(rows["evidence"]))
    keys = [Line2D([], [], linestyle="", label=label, **style) for label, style in shown]
    legend(figure, [], Line2D([], [], label="published", **THEIRS), *keys)
    return figure


def compare_with_published(setups: dict[str, Setup], table: Path, pdf: Path, png: Path) -> None:
    write_table_csv(rows := pd.DataFrame(compared_claims(table.parents[1], setups), columns=COLUMNS), table)
    save(draw_comparison(rows), pdf, png)
