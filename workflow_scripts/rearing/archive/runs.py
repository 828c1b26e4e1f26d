"""The trained runs that an archive holds: their entries in its manifest, and the jobs that reuse them."""

import shutil
from pathlib import Path

from rearing.archive.manifest import MANIFEST
from rearing.archive.packing import LAYOUTS, score_folder, unpack_run
from rearing.errors import RearingError
from rearing.io.files import read_json, sha256, writing
from rearing.io.stored import Card, read_metadata


def run_entries(measurements: Path, keys: dict[str, Card]) -> dict[str, Card]:
    """`keys` gives each run's `key` and those of its `suites`. Only what the archive holds is listed."""
    entries = {}
    for run, known in keys.items():
        curve, scores = measurements / "curves" / f"{known['trained_as']}.parquet", score_folder(measurements, run)
        facts = read_metadata(curve)
        suites = {name: key for name, key in known["suites"].items() if (scores / f"{name}.parquet").exists()}
        entries[run] = {
            "key": known["key"],
            **facts.get("made_by", {"commit": None, "machine": None}),
            "suites": suites,
            "scored": scores.is_dir(),
        }
    return entries


def _verify(archive: Path, files: list[Path]) -> None:
    listed = read_json(archive / MANIFEST)["files"]
    for file in files:
        if not file.is_file() or listed.get(file.relative_to(archive).as_posix()) != sha256(file):
            raise RearingError(
                f"The archive is not as it was frozen: {file} is missing or has changed. "
                "Restore it, or pass --config reuse=false to train that run again."
            )


def reuse_scores(archive: Path, run: str, suites: list[str], out: Path) -> None:
    folder = score_folder(archive / "measurements", run)
    tables = [folder / f"{suite}.parquet" for suite in suites]
    _verify(archive, [folder / "rearing.json", *tables])
    layouts = filter(None, (read_metadata(table).get("layout") for table in tables))
    _verify(archive, [archive / "measurements" / LAYOUTS / layout for layout in layouts])
    unpack_run(folder, suites, out)


def reuse_curve(archive: Path, run: str, out: Path) -> None:
    _verify(archive, [curve := archive / "measurements" / "curves" / f"{run}.parquet"])
    with writing(out) as draft:
        shutil.copyfile(curve, draft)
