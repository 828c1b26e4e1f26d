"""Choices made on held-out data alone, before any stimulus is scored."""

from pathlib import Path

from rearing.io.files import write_json
from rearing.io.stored import read_card, read_measurement, read_metadata


def rank_learning_rates(models: list[Path], out: Path) -> None:
    """From the lowest held-out loss to the highest. A trial that is taken from an archive has only its curve."""
    curves = (read_metadata(path) for path in models if not path.is_dir())
    cards = [*(read_card(path) for path in models if path.is_dir()), *(one | one["settings"] for one in curves)]
    write_json(out, [card["recipe"]["learning_rate"] for card in sorted(cards, key=lambda card: card["heldout_loss"])])


def choose_layer(metrics: list[Path], out: Path) -> None:
    """The layer whose probe has the best UUAS on the treebank's dev set."""
    rows = [read_measurement(path).query("split == 'dev'").iloc[0] for path in metrics]
    write_json(out, {"layer": int(max(rows, key=lambda row: row["uuas"])["layer"])})
