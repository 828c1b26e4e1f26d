"""The jobs that give a model: from the store if it is there, and otherwise by training. Only training needs torch."""

import shutil
from pathlib import Path

from rearing.io.files import digest, read_json, remove, sha256, writing
from rearing.io.stored import read_card
from rearing.models.settings import RECIPE_VERSION, RUN_KEY_FILE, Architecture, Recipe
from rearing.models.store import Kept, model_key
from rearing.progress import log

FOUND = "this model was trained before, and is taken from the store"


def train_model(
    tokens: Path,
    architecture: Architecture,
    recipe: Recipe,
    seed: int,
    snapshots: list[int],
    rates: Path | None,
    rate_rank: int,
    gpus: int,
    root: Path,
    out: Path,
    curve: Path,
    *,
    start: Path | None = None,
    start_at: int | None = None,
    run_key: str = "",
) -> None:
    """`rates` lists learning rates, best first; if it is given, the one at `rate_rank` replaces the recipe's.

    `start` is the model to continue, at its snapshot `start_at`. `run_key` is the run's name in an archive.
    """
    if rates:
        recipe = recipe.but(learning_rate=read_json(rates)[rate_rank])
    settings = {"architecture": architecture.model_dump(), "recipe": recipe.model_dump(mode="json"), "seed": seed}
    if start:
        start = start / "snapshots" / str(start_at) if start_at else start
        weights = sorted(start.glob("*.safetensors"))
        settings["start"] = list(map(sha256, weights)) if start.is_dir() else read_json(start)["version"]
    kept = Kept(root / "store", model_key(tokens, settings))
    checkpoints = root / "checkpoints" / kept.key
    with kept.alone():
        # Format 1 kept a run's checkpoints under its name.
        earlier = root / "checkpoints" / out.name / digest(RECIPE_VERSION, settings, snapshots, read_card(tokens))
        if earlier.is_dir() and not checkpoints.exists() and not kept.folder.exists():
            earlier.rename(checkpoints)
            if (checkpoints / "snapshots").exists():
                shutil.copytree(checkpoints / "snapshots", kept.folder / "snapshots")
        if not (kept.model.exists() and kept.curve.exists()) or kept.lacking(snapshots):
            from rearing.models.train import Training

            Training(tokens, architecture, recipe, seed, gpus, kept, checkpoints, start).complete(out.name, snapshots)
        else:
            log.info(FOUND)
        remove(checkpoints)
        kept.check_out(tokens, snapshots, out)
        (out / RUN_KEY_FILE).write_text(run_key)
        with writing(curve) as draft:
            shutil.copyfile(kept.curve, draft)


def fit_ngram(tokens: Path, order: int, root: Path, out: Path) -> None:
    from rearing.models.ngram import save_ngram

    kept = Kept(root / "store", model_key(tokens, {"order": order}))
    with kept.alone():
        if kept.model.exists():
            log.info(FOUND)
        else:
            log.info("training from the start")
            save_ngram(tokens, order, kept.model)
        kept.check_out(tokens, [], out)
