"""The plotting job: one study's figures, from its tables alone."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure

from rearing.errors import RearingError
from rearing.io.python import load_function
from rearing.io.stored import read_card, read_measurement
from rearing.report import contrast_figures, overview_figures
from rearing.report.choice_figure import draw_choices
from rearing.report.style import GREY, Tables, nothing_to_draw, save, wrap
from rearing.study.setup import OVERVIEW, Setup


def _draw(setup: Setup, tables: Tables) -> Iterator[tuple[str, Figure]]:
    if setup.name == OVERVIEW:
        yield from overview_figures.draw(tables)
    if setup.study.is_declared:
        own = {name: tables[setup.contrast_output(name)] for name in setup.contrast_tables}
        effects, described = own["effects"], own["accuracy"]
        own["effects"] = effects[
            effects["test"].isin(described["contrast"]) & effects["model"].isin(described["model"])
        ]
        yield from ((setup.contrast_output(name), figure) for name, figure in contrast_figures.draw(own))
    if setup.has_choices:
        yield "choices", draw_choices(tables["effects"], tables["choices"])
    if code := setup.study.file("figures.py"):
        for name, figure in load_function(f"{code}:draw")(tables):
            if name not in setup.study.figures:
                raise RearingError(f"{code} draws {name}, which needs a caption under the study's `figures`.")
            yield name, figure


def plot_study(setup: Setup, analysis: Path) -> None:
    """`analysis` is ROOT/analyses/STUDY. The figures go to ROOT/figures, and each says what it was made from."""
    card = read_card(analysis)
    tables = {path.stem: read_measurement(path) for path in analysis.glob("*.parquet")}
    by_origin: dict[str, list[str]] = {}
    for label, origin in card["trained_on"].items():
        by_origin.setdefault(origin, []).append(label)
    origins = [f"{'; '.join(labels)}: {origin}." for origin, labels in by_origin.items() if origin != "pretrained"]
    footer = wrap(" ".join([f"Scale: {card['scale']}.", *origins]), 150)
    drawn = dict(_draw(setup, tables))
    for name in setup.figures:
        figure = drawn.get(name) or nothing_to_draw("This run gives this figure nothing to show.")
        figure.supxlabel(footer, x=0.005, ha="left", fontsize=6, color=GREY)
        save(figure, *(analysis.parents[1] / "figures" / f"{card['study']}_{name}.{kind}" for kind in ("pdf", "png")))
