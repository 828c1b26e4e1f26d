"""The plotting job: one study's figures, from its tables alone."""

from importlib import import_module
from pathlib import Path

from rearing.io.files import writing
from rearing.io.stored import read_card, read_measurement
from rearing.report.style import GREY, wrap


def plot_study(kind: str, analysis: Path) -> None:
    """`analysis` is ROOT/analyses/STUDY. The figures go to ROOT/figures, and each says what it was made from."""
    card = read_card(analysis)
    tables = {path.stem: read_measurement(path) for path in analysis.glob("*.parquet")}
    by_origin: dict[str, list[str]] = {}
    for label, origin in card["trained_on"].items():
        by_origin.setdefault(origin, []).append(label)
    origins = [f"{'; '.join(labels)}: {origin}." for origin, labels in by_origin.items() if origin != "pretrained"]
    footer = wrap(" ".join([f"Scale: {card['scale']}.", *origins]), 150)
    for name, figure in import_module(f"rearing.studies.{kind}.figures").draw(tables):
        figure.supxlabel(footer, x=0.005, ha="left", fontsize=6, color=GREY)
        for suffix, metadata in (("pdf", {"CreationDate": None}), ("png", {})):
            with writing(analysis.parents[1] / "figures" / f"{card['study']}_{name}.{suffix}") as draft:
                figure.savefig(draft, format=suffix, metadata=metadata)
