"""An archive's manifest: what it holds, what made it, and the check that it is whole."""

import contextlib
import csv
import platform
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.io.files import files_under, read_json, sha256
from rearing.io.provenance import commit, machine
from rearing.io.stored import Card, checked
from rearing.version import __version__

MANIFEST = "manifest.json"
PACKAGES = (
    *("snakemake", "torch", "transformers", "tokenizers", "datasets", "spacy"),
    *("numpy", "scipy", "pandas", "pyarrow", "statsmodels", "mixedlm", "matplotlib", "typst"),
)


def checksums(folder: Path) -> dict[str, str]:
    return {
        file.relative_to(folder).as_posix(): sha256(file) for file in files_under(folder) if file != folder / MANIFEST
    }


def verified_manifest(archive: Path, prefix: str = "") -> Card:
    """Check each file whose name starts with `prefix`."""
    if not (archive / MANIFEST).is_file():
        raise RearingError(f"{archive} has no {MANIFEST}, so it is no archive. Make one with `snakemake archive`.")
    manifest = checked(archive / MANIFEST, read_json(archive / MANIFEST))
    listed, found = manifest["files"], checksums(archive)
    for name in sorted(name for name in {*listed, *found} if name.startswith(prefix)):
        if listed.get(name) != found.get(name):
            fault = (
                "is missing" if name not in found else "is not in the manifest" if name not in listed else "has changed"
            )
            raise RearingError(f"The archive is not as it was frozen: {archive / name} {fault}.")
    return manifest


def software() -> Card:
    packages = {"rearing": __version__, "python": platform.python_version()}
    for package in PACKAGES:
        with contextlib.suppress(PackageNotFoundError):
            packages[package] = version(package)
    return commit() | {"packages": packages}


def provenance(run: Path, experiment: Experiment) -> Card:
    """The hardware is that of the machine that froze the run. On a cluster, that is the login node."""
    seconds = {}
    for path in files_under(run / "benchmarks"):
        with path.open(newline="") as file:
            job = path.relative_to(run / "benchmarks").with_suffix("").as_posix()
            seconds[job] = round(float(next(csv.DictReader(file, delimiter="\t"))["s"]), 1)
    seeds = {
        model: sorted({run.seed or 0 for run in experiment.trained if run.model == model})
        for model in sorted({run.model for run in experiment.trained})
    }
    return {
        "scale": experiment.config.scale,
        "frozen_with": software(),
        "model_revisions": {
            path.stem: read_json(path)["version"] for path in sorted(run.glob("sources/models/*.json"))
        },
        "seeds": seeds,
        "hardware": machine(),
        "seconds": seconds,
    }
