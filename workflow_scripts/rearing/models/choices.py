"""Choices made on held-out data alone, before any stimulus is scored."""

from pathlib import Path

from rearing.io.files import write_json
from rearing.io.stored import read_measurement, read_metadata


def rank_learning_rates(curves: list[Path], out: Path) -> None:
    """List the rates from the lowest held-out loss to the highest."""
    trials = sorted(map(read_metadata, curves), key=lambda trial: trial["heldout_loss"])
    write_json(out, [trial["settings"]["recipe"]["learning_rate"] for trial in trials])


def choose_layer(metrics: list[Path], out: Path) -> None:
    """The layer whose probe has the best UUAS on the treebank's dev set."""
    rows = [read_measurement(path).query("split == 'dev'").iloc[0] for path in metrics]
    write_json(out, {"layer": int(max(rows, key=lambda row: row["uuas"])["layer"])})
