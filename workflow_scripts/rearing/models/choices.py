"""Choices made on held-out data alone, before any stimulus is scored."""

from pathlib import Path

from rearing.io.files import write_json
from rearing.io.stored import read_card, read_measurement


def rank_learning_rates(models: list[Path], out: Path) -> None:
    """From the lowest held-out loss to the highest."""
    cards = sorted(map(read_card, models), key=lambda card: card["heldout_loss"])
    write_json(out, [card["recipe"]["learning_rate"] for card in cards])


def choose_layer(metrics: list[Path], out: Path) -> None:
    """The layer whose probe has the best UUAS on the treebank's dev set."""
    rows = [read_measurement(path).query("split == 'dev'").iloc[0] for path in metrics]
    write_json(out, {"layer": int(max(rows, key=lambda row: row["uuas"])["layer"])})
