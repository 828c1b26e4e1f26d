"""One training: resume, train, keep snapshots, and store the finished model."""

import os
import signal
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pandas as pd
import torch

from rearing.errors import RearingError, if_out_of_memory
from rearing.io.files import digest, read_json, writing
from rearing.io.provenance import commit, machine
from rearing.io.stored import read_card, versions, write_card, write_measurement
from rearing.models.checkpoints import load_checkpoint, save_checkpoint
from rearing.models.continuing import open_to_continue
from rearing.models.device import choose_device
from rearing.models.network_files import write_network
from rearing.models.settings import Architecture, Recipe
from rearing.models.store import Kept
from rearing.models.token_stream import TIMED, copy_model_files, open_stream
from rearing.progress import Progress, log
from rearing.runs.stack import Member, Stack


class Trainer(Stack):
    """A stack of one, on a folder of tokens."""

    def __init__(
        self,
        tokens: Path,
        shape: Architecture,
        recipe: Recipe,
        seed: int,
        device: torch.device,
        start: Path | None = None,
    ) -> None:
        self.corpus = card = read_card(tokens)
        self.settings = {"architecture": shape.model_dump(), "recipe": recipe.model_dump(mode="json"), "seed": seed}
        timed = read_json(tokens / TIMED) if "timed" in card else ()
        member = Member(seed, open_stream(tokens), open_stream(tokens, "heldout"), timed)
        opened = open_to_continue(start, shape, recipe.dropout) if start else None
        self.pretrained = None if isinstance(opened, dict) else opened
        sizes = {key: card[key] for key in ("vocabulary", "start_id", "token_budget")}
        super().__init__(shape, recipe, [member], device, **sizes, start=opened)

    def heldout_loss(self) -> float:
        return self.heldout_losses()[0]


@dataclass(frozen=True)
class Training:
    tokens: Path
    architecture: Architecture
    recipe: Recipe
    seed: int
    gpus: int
    kept: Kept
    checkpoints: Path
    start: Path | None = None  # the model that it continues
    began: float = field(default_factory=time.monotonic)

    def complete(self, name: str, snapshots: list[int]) -> None:
        """Add to the store what it lacks."""
        device = choose_device(self.gpus)
        start = partial(Trainer, self.tokens, self.architecture, self.recipe, self.seed, device, self.start)
        trainer = start()
        planned = trainer.steps * self.recipe.batch * self.architecture.context
        if snapshots and max(snapshots) > planned:
            raise RearingError(f"{name} asks for a snapshot at {max(snapshots):,} tokens, but trains on {planned:,}.")
        if not (self.kept.model.exists() and self.kept.curve.exists()):
            self._train(trainer, snapshots, self.checkpoints, to_the_end=True)
            self._finish(trainer)
        if lacking := self.kept.lacking(snapshots):
            log.info("the model is kept, and its first %s tokens are repeated for new snapshots", f"{max(lacking):,}")
            del trainer
            self._train(start(), lacking, self.checkpoints / digest(snapshots), to_the_end=False)

    def _train(self, trainer: Trainer, snapshots: list[int], checkpoints: Path, *, to_the_end: bool) -> None:
        if state := load_checkpoint(checkpoints):
            trainer.load_states([state])
            log.info("resumed from the checkpoint at step %d", trainer.step)
        elif to_the_end:
            log.info("training from the start")
        del state
        due = sorted(count for count in self.kept.lacking(snapshots) if count > trainer.tokens_seen)
        with closing(_steps(trainer, checkpoints)) as steps:
            for _ in steps:
                while due and due[0] <= trainer.tokens_seen:
                    self._take_snapshot(trainer, due.pop(0))
                if not due and not to_the_end:
                    break
        # After an early stop, the snapshots still due show the last step, and their cards say so.
        for count in due:
            self._take_snapshot(trainer, count)

    def _take_snapshot(self, trainer: Trainer, count: int) -> None:
        with writing(self.kept.snapshot(count), folder=True) as draft:
            save_model(trainer, self.tokens, draft, trainer.tokens_seen, trainer.heldout_loss(), self.start)

    def _finish(self, trainer: Trainer) -> None:
        final, inputs = trainer.restore_best()[0], {"tokens": trainer.corpus["checksum"]}
        gpu = {"gpu": torch.cuda.get_device_name(trainer.device)} if trainer.device.type == "cuda" else {}
        write_measurement(
            self.kept.curve,
            pd.DataFrame(trainer.curves[0]),
            settings=trainer.settings,
            inputs=inputs,
            heldout_loss=final["heldout_loss"],
            # A training that was resumed gives the seconds of its last stretch.
            made_by={**commit(), "machine": machine() | gpu, "seconds": round(time.monotonic() - self.began)},
        )
        with writing(self.kept.model, folder=True) as draft:
            save_model(trainer, self.tokens, draft, final["tokens"], final["heldout_loss"], self.start)
        log.info("held-out loss %.3f nats a token, after %s tokens", final["heldout_loss"], f"{final['tokens']:,}")


def save_model(
    trainer: Trainer, tokens: Path, target: Path, tokens_seen: float, heldout_loss: float, start: Path | None = None
) -> None:
    weights, sizes = trainer.weights(0), (trainer.corpus["vocabulary"], trainer.corpus["start_id"])
    write_network(target, trainer.shape, *sizes, trainer.recipe.dropout, weights, trainer.pretrained)
    copy_model_files(tokens, target)
    facts = {
        "family": trainer.shape.family,
        "parameters": sum(weight.size for weight in weights.values()),
        "tokens_seen": tokens_seen,
        "words_seen": round(tokens_seen * trainer.corpus["words"] / trainer.corpus["tokens"]),
        "heldout_loss": heldout_loss,
        "precision": str(trainer.dtype).removeprefix("torch."),
        "versions": versions("torch", "transformers", "tokenizers"),
    }
    if start:
        facts["continued"] = True
        if trainer.pretrained is not None:
            # Of the architecture in its settings, only the context is its own.
            kind = trainer.pretrained.config.model_type
            facts |= {"pretrained": True, "family": kind, "architecture": {"context": trainer.shape.context}}
    write_card(target, {**trainer.corpus, **trainer.settings, **facts})


def _steps(trainer: Trainer, folder: Path) -> Generator[None, None, None]:
    """Yield after each step, and save a checkpoint at intervals and on SIGTERM."""
    interval = 60 * float(os.environ.get("REARING_CHECKPOINT_MINUTES", "10"))
    progress, saved_at = Progress("steps", trainer.steps, initial=trainer.step), time.monotonic()
    size = trainer.recipe.micro_batch or trainer.recipe.batch
    advice = f"Set the recipe's `micro_batch` below {size}. `rearing doctor` finds the largest that fits."
    with _catching_sigterm() as stop:
        while not trainer.finished:
            with if_out_of_memory(advice):
                trainer.advance(1)
            if trainer.failures:
                raise RearingError(trainer.failures[0])
            yield
            progress.set_postfix_str(f"loss {trainer.losses[0]:.3f}", refresh=False)
            progress.update()
            stopping = stop.is_set()
            if stopping or time.monotonic() - saved_at > interval:
                save_checkpoint(folder, trainer.state(0))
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
