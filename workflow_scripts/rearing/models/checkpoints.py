"""Checkpoints that survive a kill: written, checksummed and then renamed, in a folder named after the settings."""

import io
import os
from pathlib import Path
from typing import Any

import torch

from rearing.io.files import remove, sha256, writing
from rearing.io.stored import checked, stamp
from rearing.progress import log

KEPT = 2


def save_checkpoint(folder: Path, step: int, state: dict[str, Any]) -> None:
    # Through memory, because torch's own file writer hides why a write failed.
    buffer = io.BytesIO()
    torch.save(stamp(state), buffer)
    unnamed = folder / "unnamed"
    with writing(unnamed) as draft, draft.open("wb") as file:
        file.write(buffer.getbuffer())
        file.flush()
        os.fsync(file.fileno())
    unnamed.replace(folder / f"{step:012}-{sha256(unnamed)}.pt")
    for old in sorted(folder.glob("*.pt"))[:-KEPT]:
        old.unlink()


def load_checkpoint(folder: Path) -> dict[str, Any] | None:
    """The newest checkpoint that is whole."""
    for draft in folder.glob(".draft-*"):
        remove(draft)
    for path in sorted(folder.glob("*.pt"), reverse=True):
        if path.stem.endswith(sha256(path)):
            return checked(path, torch.load(path, map_location="cpu", weights_only=True))
        log.warning("the checkpoint %s is torn; falling back to the one before", path)
        path.unlink()
    return None
