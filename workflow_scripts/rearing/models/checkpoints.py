"""Checkpoints that survive a kill: written, checksummed and then renamed, in a folder named after the settings."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from rearing.errors import RearingError
from rearing.io.files import remove, sha256, writing
from rearing.progress import log

KEPT = 2
FORMAT_VERSION = 2  # The first was torch's own, in files that end in .pt.


def _oldest_first(folder: Path) -> list[Path]:
    return sorted([*folder.glob("[0-9]*.npz"), *folder.glob("[0-9]*.pt")])


def save_checkpoint(folder: Path, state: Mapping[str, Any]) -> None:
    """`state` is one run's, from `Stack.state`."""
    unnamed = folder / "unnamed"
    with writing(unnamed) as draft, draft.open("wb") as file:
        np.savez(file, **{**state, "format_version": FORMAT_VERSION})
        file.flush()
        os.fsync(file.fileno())
    unnamed.replace(folder / f"{int(state['step']):012}-{sha256(unnamed)}.npz")
    for old in _oldest_first(folder)[:-KEPT]:
        old.unlink()


def load_checkpoint(folder: Path) -> dict[str, np.ndarray] | None:
    """Read the newest checkpoint that is whole."""
    for draft in folder.glob(".draft-*"):
        remove(draft)
    for path in reversed(_oldest_first(folder)):
        if path.stem.endswith(sha256(path)):
            return _read(path)
        log.warning("the checkpoint %s is torn; falling back to the one before", path)
        path.unlink()
    return None


def _read(path: Path) -> dict[str, np.ndarray]:
    if path.suffix == ".pt":
        from rearing.migrate import checkpoint_from_torch

        return checkpoint_from_torch(path)
    with np.load(path, allow_pickle=False) as file:
        state = dict(file)
    if (found := state.pop("format_version")) > FORMAT_VERSION:
        raise RearingError(
            f"{path} has format version {found}, and this rearing reads up to {FORMAT_VERSION}. Upgrade rearing."
        )
    return state
