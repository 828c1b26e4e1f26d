"""The figure of all models' training."""

from collections.abc import Iterator

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from rearing.report.looks import REARED, of_origin
from rearing.report.style import GREY, Tables, hide_unused, levels, panels, short, wrap


def draw(tables: Tables) -> Iterator[tuple[str, Figure]]:
    curves = tables["training"]
    if curves.empty:
        return
    names = levels(curves["model"])
    figure, grid = panels(-(-len(names) // 3), min(len(names), 3), 1.7)
    for axes, name in zip(grid.flat, names, strict=False):
        own = curves[curves["model"] == name]
        for _, run in own.groupby("run"):
            style = {"color": GREY, "linewidth": 0.5, "zorder": 1} if run["edit"].iloc[0] else of_origin(REARED)
            axes.plot(run["tokens"], run["heldout_loss"], **style)
        title = f"{name} (edited corpora in grey)" if own["edit"].any() else name
        axes.set(title=wrap(title, 32), xlabel="Tokens seen", ylabel="Held-out loss\n(nats a token)")
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: short(value)))
    hide_unused(grid, len(names))
    yield "training", figure
