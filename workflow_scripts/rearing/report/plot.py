"""The plotting job: one study's figures, from its tables alone."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.text import Text

from rearing.errors import RearingError
from rearing.io.python import load_function
from rearing.io.stored import Card, read_card, read_measurement
from rearing.report import competence_figures, contrast_figures, overview_figures
from rearing.report.choice_figure import draw_choices
from rearing.report.grids import draw_matrix, draw_matrix_over_training
from rearing.report.looks import MODEL_STYLES
from rearing.report.markup import readable
from rearing.report.style import GREY, Tables, nothing_to_draw, save, wrap
from rearing.study.setup import OVERVIEW, Setup


def _titled(setup: Setup, table: pd.DataFrame) -> pd.DataFrame:
    if "contrast" in table:
        table = table.assign(is_level=~table["contrast"].isin(setup.study.contrasts))
    return table.assign(**{name: table[name].map(setup.title_of) for name in ("test", "contrast") if name in table})


def _draw(setup: Setup, tables: Tables) -> Iterator[tuple[str, Figure]]:
    if setup.name == OVERVIEW:
        yield from overview_figures.draw(tables)
    if setup.study.is_declared:
        own = {name: tables[setup.contrast_output(name)] for name in setup.contrast_tables}
        effects, described = own["effects"], own["accuracy"]
        own["effects"] = effects[
            effects["test"].isin(described["contrast"]) & effects["model"].isin(described["model"])
        ]
        if (matrix := own.pop("matrix", None)) is not None and not matrix["published"].all():
            yield setup.contrast_output("matrix"), draw_matrix(matrix)
            if "design_learning" in own and own["design_learning"]["edited"].notna().any():
                yield (
                    setup.contrast_output("matrix_learning"),
                    draw_matrix_over_training(matrix, own["design_learning"]),
                )
        own = {name: _titled(setup, table) for name, table in own.items()}
        yield from ((setup.contrast_output(name), figure) for name, figure in contrast_figures.draw(own))
    if setup.study.competence:
        yield from competence_figures.draw(tables)
    if setup.has_choices:
        yield "choices", draw_choices(*(_titled(setup, tables[name]) for name in ("effects", "choices")))
    if code := setup.study.file("figures.py"):
        for name, figure in load_function(f"{code}:draw")(tables):
            if name not in setup.study.figures:
                raise RearingError(f"{code} draws {name}, which needs a caption under the study's `figures`.")
            yield name, figure


def _footer(figure: Figure, card: Card) -> str:
    """What the models that the figure names were trained on, or all of the study's if it names none."""
    texts, by_origin = {" ".join(text.get_text().split()) for text in figure.findobj(Text)}, dict[str, list[str]]()
    named = [label for label in card["trained_on"] if any(readable(label) in text for text in texts)]
    for label in named or card["trained_on"]:
        by_origin.setdefault(card["trained_on"][label], []).append(label)
    origins = [f"{'; '.join(labels)}: {origin}." for origin, labels in by_origin.items() if origin != "pretrained"]
    return wrap(" ".join([f"Scale: {card['scale']}.", *origins]), 140)


def plot_study(setup: Setup, analysis: Path) -> None:
    """`analysis` is ROOT/analyses/STUDY. The figures go to ROOT/figures, and each says what it was made from."""
    card = read_card(analysis)
    tables = {path.stem: read_measurement(path) for path in analysis.glob("*.parquet")}
    MODEL_STYLES.take(setup)
    drawn = dict(_draw(setup, tables))
    for name in setup.figures:
        figure = drawn.get(name) or nothing_to_draw("This run gives this figure nothing to show.")
        figure.supxlabel(_footer(figure, card), x=0.005, ha="left", fontsize=6.5, color=GREY)
        save(figure, *(analysis.parents[1] / "figures" / f"{card['study']}_{name}.{kind}" for kind in ("pdf", "png")))
