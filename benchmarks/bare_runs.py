"""Train one run on a folder of tokens, through the workflow's own jobs but with no config."""

from collections.abc import Sequence
from pathlib import Path

from rearing.archive.store import collect_runs
from rearing.models.settings import RECIPE_VERSION, Architecture, Recipe
from rearing.runs.batch import fit_ngram, train_model
from rearing.runs.spec import END, Order, RunSpec, Stage
from rearing.runs.text import TextFiles
from rearing.settings import written_out


def bare_order(
    text: TextFiles,
    network: Architecture | int,
    recipe: Recipe | None = None,
    seed: int = 1,
    snapshots: Sequence[int] = (),
    start: Path | None = None,
) -> Order:
    """Describe a run that is not scored. A number as the `network` is the order of an n-gram model."""
    spec = RunSpec(
        text={"tokens": text.card["checksum"]},
        tokenizer={},
        edits={"patches": text.patches, "on": text.edits},
        network={"order": network} if isinstance(network, int) else written_out(network),
        versions={"train_model": RECIPE_VERSION},
        recipe=written_out(recipe) if recipe else {},
        seed=seed,
        start=start and {"folder": str(start)},
    )
    stages = {at: Stage(f"run.at{at}" if at else "run", [], is_scored=False) for at in (END, *snapshots)}
    settings = [one.model_dump(mode="json") for one in (network, recipe) if isinstance(one, Architecture | Recipe)]
    return Order(spec, text, stages, {}, "kept", *settings, start=start and str(start))


def run_bare(order: Order, root: Path, gpus: int = 0) -> Path:
    """Give the model's folder."""
    if order.spec.is_ngram:
        fit_ngram([order], root, root / "receipt.json")
    else:
        train_model([order], root, gpus, root / "receipt.json")
    collect_runs([order], [], root, {}, root)
    return root / "models" / order.name
