"""`rearing pack` and `rearing merge` run one job each, after those of the workflow that it rests on."""

import json
import os
import zipfile
from collections.abc import Collection
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.files import digest, read_json, write_json
from rearing.packs.done import PACK, read_done
from rearing.runs.store import Store
from rearing.workflow.orders import Orders
from rearing.workflow.quiet import run_quietly

FILE, KEYS = "REARING_PACK", "REARING_PACK_KEYS"  # for the Snakefile
ARGUMENTS = Path("results/packs")  # of each pack that was written here


def _run_only(rule: str, file: Path, arguments: list[str]) -> int:
    os.environ[FILE] = str(file)
    return run_quietly([rule, *arguments, "--until", rule])


def pack(file: Path, arguments: list[str]) -> int:
    if file.suffix != ".zip":
        raise RearingError(
            f"{file} must end in .zip. It comes first, as in: rearing pack runs.zip --config scale=laptop"
        )
    if file.exists() and not _pack_id(file):
        raise RearingError(f"{file} is there already, and is no pack. Name another file.")
    if not (status := _run_only("write_pack", file, arguments)) and (identity := _pack_id(file)):
        write_json(ARGUMENTS / f"{digest(identity)}.json", arguments)
    return status


def _pack_id(file: Path) -> str | None:
    if not zipfile.is_zipfile(file):
        return None
    with zipfile.ZipFile(file) as opened:
        return json.loads(opened.read(PACK))["id"] if PACK in opened.namelist() else None


def merge(done: Path, arguments: list[str]) -> int:
    """Merge with the arguments that the pack was written with, unless others are given. None come from the file."""
    contents = read_done(done)
    if not arguments and (noted := ARGUMENTS / f"{digest(contents.get('pack'))}.json").exists():
        arguments = read_json(noted)
    os.environ[KEYS] = " ".join(contents["runs"])
    return _run_only("merge_pack", done, arguments)


def cannot_travel(orders: Orders, missing: Collection[str]) -> dict[str, str]:
    """Say of each missing network that must wait, or be trained here, why."""
    experiment, store, causes = orders.experiment, Store(Path(orders.experiment.root)), {}
    for run in (run for run in experiment.trained if run.id in missing):
        trials, line = experiment.trials(run.model) if run.trial is None else [], [run]
        while parents := experiment.starts(line[-1]):
            line.append(parents[-1])
        if line[-1] not in experiment.trained:
            causes[run.id] = "a pretrained model is only continued here"
        elif any(other.id in missing for other in (*trials, *line[1:])):
            causes[run.id] = "other runs must come first. Merge those, and pack again"
        elif store.weights(orders.by_run[run].spec.key).exists() and not store.is_of_another_build(orders.by_run[run]):
            causes[run.id] = "the model is here, and only lacks a snapshot"
    return causes
