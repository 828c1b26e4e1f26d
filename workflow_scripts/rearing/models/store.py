"""Finished models, each kept under a digest of all that determines it. models/RUN is a linked copy of one."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from rearing.io.files import digest, link_tree, sha256, writing
from rearing.io.stored import Card, read_card, write_card
from rearing.models.settings import KEY_FILE, RECIPE_VERSION
from rearing.progress import log


def model_key(tokens: Path, settings: Card) -> str:
    """`settings` are as in a model's card: an `order`, or an `architecture`, a `recipe` and a `seed`."""
    corpus = read_card(tokens)
    data = [corpus[key] for key in ("checksum", "token_budget", "trained_with_bos")]
    data += [sha256(tokens / name) for name in ("heldout.bin", "tokenizer.json")]
    if "order" in settings:
        return digest(data, settings["order"])
    data += [corpus["timed"]] if "timed" in corpus else []
    data += [settings["start"]] if "start" in settings else []
    recipe = {key: _number(value) for key, value in settings["recipe"].items() if key != "micro_batch"}
    return digest(data, RECIPE_VERSION, settings["architecture"], recipe, settings["seed"])


def _number(value: Any) -> Any:
    """A default of 0, and a 0 that was typed and so became 0.0, are the same setting."""
    return float(value) if type(value) is int else value


class Kept:
    def __init__(self, store: Path, key: str) -> None:
        self.key, self.folder = key, store / key
        self.model, self.curve = self.folder / "model", self.folder / "curve.parquet"

    def snapshot(self, tokens: int) -> Path:
        return self.folder / "snapshots" / str(tokens)

    def lacking(self, snapshots: Sequence[int]) -> list[int]:
        return [tokens for tokens in snapshots if not self.snapshot(tokens).exists()]

    @property
    def lock(self) -> FileLock:
        return FileLock(self.folder.with_suffix(".lock"))

    @contextmanager
    def alone(self) -> Iterator[None]:
        """A job may outlive the Snakemake that started it. Its successor waits here, and then finds the model."""
        self.folder.parent.mkdir(parents=True, exist_ok=True)
        lock = self.lock
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.info("another job is training this very model; waiting for it")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def check_out(self, tokens: Path, snapshots: Sequence[int], out: Path) -> None:
        """The cards take the names that the corpus and its edit have now."""
        with writing(out, folder=True) as draft:
            places = {draft: self.model} | {draft / "snapshots" / str(at): self.snapshot(at) for at in snapshots}
            for copy, origin in places.items():
                link_tree(origin, copy)
                card = {key: value for key, value in read_card(origin).items() if key != "edit"}
                write_card(copy, card | read_card(tokens))
            (draft / KEY_FILE).write_text(self.key)


def adopt(model: Path) -> None:
    """Put in the store a model from before there was one. `model` is ROOT/models/RUN."""
    root, card = model.parents[1], read_card(model)
    streams = (path.parent for path in sorted(root.glob("tokens/*/rearing.json")))
    tokens = next((path for path in streams if read_card(path).items() <= card.items()), None)
    # Without its tokens, nothing can say that it is the model which a run asks for. It is kept all the same.
    kept = Kept(root / "store", model_key(tokens, card) if tokens else digest(card))
    with kept.alone():
        for snapshot in model.glob("snapshots/[0-9]*"):
            if kept.lacking([int(snapshot.name)]):
                with writing(kept.snapshot(int(snapshot.name)), folder=True) as draft:
                    link_tree(snapshot, draft)
        if not kept.model.exists():
            with writing(kept.model, folder=True) as draft:
                link_tree(model, draft)
                shutil.rmtree(draft / "snapshots", ignore_errors=True)
                if (curve := root / "measurements" / "curves" / f"{model.name}.parquet").exists():
                    shutil.copyfile(curve, kept.curve)
    (model / KEY_FILE).write_text(kept.key)
