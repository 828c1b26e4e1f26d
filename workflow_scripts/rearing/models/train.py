"""The training job: resume, train, keep snapshots, and store the finished model."""

import os
import shutil
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from rearing.config.models import Architecture, Recipe
from rearing.errors import RearingError, if_out_of_memory
from rearing.io.files import digest, read_json, remove, writing
from rearing.io.stored import versions, write_card, write_measurement
from rearing.models.checkpoints import load_checkpoint, save_checkpoint
from rearing.models.device import choose_device
from rearing.models.token_stream import copy_model_files
from rearing.models.trainer import Trainer
from rearing.progress import Progress, log
from rearing.workflow.steps import RECIPE_VERSION


def train_model(
    tokens: Path,
    architecture: Architecture,
    recipe: Recipe,
    seed: int,
    snapshots: list[int],
    rates: Path | None,
    rate_rank: int,
    gpus: int,
    checkpoints: Path,
    out: Path,
    curve: Path,
) -> None:
    """`rates` lists learning rates, best first; if it is given, the one at `rate_rank` replaces the recipe's."""
    device = choose_device(gpus)
    if rates:
        recipe = recipe.model_copy(update={"learning_rate": read_json(rates)[rate_rank]})
    trainer = Trainer(tokens, architecture, recipe, seed, device)
    planned = trainer.steps * recipe.batch * architecture.context
    if snapshots and max(snapshots) > planned:
        raise RearingError(f"{out.name} asks for a snapshot at {max(snapshots):,} tokens, but trains on {planned:,}.")
    settings = trainer.settings
    folder = checkpoints / digest(RECIPE_VERSION, settings, snapshots, trainer.corpus)

    def take_snapshots(counts: list[int]) -> None:
        for count in counts:
            if not (folder / "snapshots" / str(count)).exists():
                with writing(folder / "snapshots" / str(count), folder=True) as draft:
                    save_model(trainer, tokens, draft, trainer.tokens_seen, trainer.heldout_loss())

    for _ in _steps(trainer, folder):
        take_snapshots([count for count in snapshots if count <= trainer.tokens_seen])
    # After an early stop, the snapshots still due show the last step, and their cards say so.
    take_snapshots(snapshots)
    final = trainer.settle()
    with writing(out, folder=True) as draft:
        save_model(trainer, tokens, draft, final["tokens"], final["heldout_loss"])
        if snapshots:
            shutil.copytree(folder / "snapshots", draft / "snapshots", ignore=shutil.ignore_patterns(".draft-*"))
    write_measurement(
        curve, pd.DataFrame(trainer.curve), settings=settings, inputs={"tokens": trainer.corpus["checksum"]}
    )
    remove(checkpoints)
    log.info("held-out loss %.3f nats a token, after %s tokens", final["heldout_loss"], f"{final['tokens']:,}")


def save_model(trainer: Trainer, tokens: Path, target: Path, tokens_seen: float, heldout_loss: float) -> None:
    trainer.network.save_pretrained(target)
    copy_model_files(tokens, target)
    facts = {
        "family": trainer.shape.family,
        "parameters": sum(weight.numel() for weight in trainer.network.parameters()),
        "tokens_seen": tokens_seen,
        "words_seen": round(tokens_seen * trainer.corpus["words"] / trainer.corpus["tokens"]),
        "heldout_loss": heldout_loss,
        "precision": str(trainer.dtype).removeprefix("torch."),
        "versions": versions("torch", "transformers", "tokenizers"),
    }
    write_card(target, {**trainer.corpus, **trainer.settings, **facts})


def _steps(trainer: Trainer, folder: Path) -> Iterator[None]:
    """Train from the last checkpoint, yielding after each step, and save at intervals and on SIGTERM."""
    if state := load_checkpoint(folder):
        trainer.load_state_dict(state)
        log.info("resumed from the checkpoint at step %d", trainer.step)
    del state
    interval = 60 * float(os.environ.get("REARING_CHECKPOINT_MINUTES", "10"))
    progress, saved_at = Progress("steps", trainer.steps, trainer.step), time.monotonic()
    size = trainer.recipe.micro_batch or trainer.recipe.batch
    advice = f"Set the recipe's `micro_batch` below {size}. `rearing doctor` finds the largest that fits."
    with _catching_sigterm() as stop:
        while not trainer.finished:
            with if_out_of_memory(advice):
                loss = trainer.take_step()
            yield
            progress.advance(remark=f"loss {loss:.3f}")
            stopping = stop.is_set()
            if stopping or time.monotonic() - saved_at > interval:
                save_checkpoint(folder, trainer.step, trainer.state_dict())
                saved_at = time.monotonic()
            if stopping:
                raise RearingError(f"Stopped by a signal at step {trainer.step}. The next run resumes from there.")


@contextmanager
def _catching_sigterm() -> Iterator[threading.Event]:
    stop = threading.Event()
    before = signal.signal(signal.SIGTERM, lambda *_: stop.set())
    try:
        yield stop
    finally:
        signal.signal(signal.SIGTERM, before)
