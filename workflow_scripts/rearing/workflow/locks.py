"""Snakemake's lock is a file, which outlives a killed run. A lock of the system's does not, and so tells them apart."""

import atexit
import os
import socket
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from rearing.workflow.jobs import SCRATCH

SNAKEMAKE_LOCKS, HOLDERS = Path(".snakemake/locks"), SCRATCH / "holders"


def hold_folder() -> None:
    """Leave a mark, named PROCESS@MACHINE, that stays locked while this process lives."""
    HOLDERS.mkdir(parents=True, exist_ok=True)
    mark = (HOLDERS / f"{os.getpid()}@{socket.gethostname()}").absolute()
    with suppress(OSError, NotImplementedError):  # Some cluster file systems have no locks.
        (lock := FileLock(mark)).acquire(blocking=False)
        atexit.register(mark.unlink, missing_ok=True)
        atexit.register(lock.release)


def _is_here(mark: Path) -> bool:
    """Only then can its lock be trusted: a shared file system may keep each machine's locks apart."""
    return mark.name.partition("@")[2] == socket.gethostname()


def _has_ended(mark: Path) -> bool:
    with suppress(Timeout, OSError, NotImplementedError), FileLock(mark).acquire(blocking=False):
        return True
    return False


def unlock_after_a_kill() -> bool:
    """Remove Snakemake's locks if each run that held them has ended on this machine, and say whether there were any."""
    locks, marks = list(SNAKEMAKE_LOCKS.glob("*.lock")), list(HOLDERS.glob("*@*"))
    if locks and not (marks and all(_is_here(mark) and _has_ended(mark) for mark in marks)):
        return False
    for file in (*locks, *marks):
        file.unlink(missing_ok=True)
    return bool(locks)


def advice_on_a_lock() -> str:
    marks = sorted(HOLDERS.glob("*@*"))
    for mark in marks:
        if _is_here(mark) and not _has_ended(mark):
            process = mark.name.partition("@")[0]
            return f"Another run is at work in this folder. Wait for it, or stop it with `kill {process}`."
    machines = ", ".join(sorted({mark.name.partition("@")[2] for mark in marks if not _is_here(mark)}))
    return (
        f"This folder is locked by another run{f', on {machines}' * bool(machines)}. If that was killed, "
        "run `rearing run --unlock` (or `./run --unlock`), and then this command again."
    )
