"""A design is packed, trained where there is only torch and numpy, and merged."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from helpers import ROOT, run, table_bytes
from rearing.settings import merged
from rearing.workflow.project import lay_out
from small_project import DESIGNED, items, rules, snakemake, trained, write_files

pytestmark = pytest.mark.long

RUNS = [f"network.mine.run{number}" for number in range(1, 5)]
STACKED = {
    "architectures": {"lstm": {"family": "qwen3", "heads": 2}},
    "recipes": {"mine": {"optimizer": "muon", "epochs": 6}},
    "models": {"network": {"snapshots": [9000]}},
    "compute": {"runs_per_job": 4},
}


def needed_by(name):
    wanted = (Requirement(line) for line in distribution(name).requires or ())
    return {name}.union(
        *(needed_by(one.name) for one in wanted if not one.marker or one.marker.evaluate({"extra": ""}))
    )


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    """Run Python in a new environment that has torch, numpy and what pip would bring with them."""
    venv.create(folder := tmp_path_factory.mktemp("gpu") / "env", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for one in map(distribution, needed_by("torch") | {"numpy"}):
        for top in {file.parts[0] for file in one.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(one.locate_file(top))

    def python(*arguments, wait=True):
        command, options = [folder / "bin/python", "-E", *arguments], {"cwd": folder.parent, "text": True}
        if not wait:
            return subprocess.Popen(command, stderr=subprocess.PIPE, **options)
        return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)

    for absent in ("rearing", "pandas", "transformers", "pydantic"):
        assert "ModuleNotFoundError" in python("-c", f"import {absent}").stdout
    return python


@pytest.fixture(scope="module")
def packed(tmp_path_factory, pipeline, elsewhere):
    lay_out(home := tmp_path_factory.mktemp("packs") / "home")
    write_files(home, config := merged(DESIGNED, STACKED) | {"parser": pipeline})
    printed = run(home, "rearing", "pack", "runs.zip", "--configfile", "mine.yaml")
    assert "runs.zip has 4 runs" in printed
    assert "torch and numpy" in printed
    with elsewhere(home / "runs.zip", "--out", home / "done.zip", wait=False) as first:
        assert any("training from the start" in line for line in first.stderr)
        first.terminate()
        assert "The same command goes on" in first.stderr.read()
    assert first.returncode == 0
    shutil.copyfile(home / "done.zip", home / "unfinished.zip")
    second = elsewhere(home / "runs.zip", "--out", home / "done.zip", "--minutes", "5")
    assert "resumed from the checkpoint" in second.stdout
    assert "has 4 of 4 runs" in second.stdout
    return home, config


@pytest.fixture
def home(packed, tmp_path):
    return shutil.copytree(packed[0], tmp_path / "home", symlinks=True)


def test_two_stretches_elsewhere_give_the_tables_of_a_local_run(home, tmp_path):
    local = shutil.copytree(home, tmp_path / "local", symlinks=True)
    assert sorted(trained(snakemake(local, "tables"))) == RUNS
    assert not [name for name in zipfile.ZipFile(home / "done.zip").namelist() if name.endswith(".npz")]

    assert "unfinished work" in run(home, "rearing", "merge", "unfinished.zip")
    assert "4 runs were added" in run(home, "rearing", "merge", "done.zip")
    assert "train_model" not in rules(snakemake(home, "tables"))
    assert table_bytes(home / "results/demo") == table_bytes(local / "results/demo")
    assert "0 runs were added to the store, which had 4 already" in run(home, "rearing", "merge", "done.zip")
    assert rules(snakemake(home, "tables", "--dry-run")) == set()
    assert "No network is missing" in run(
        home, "rearing", "pack", "more.zip", "--configfile", "mine.yaml", succeeds=False
    )

    snakemake(home, "archive")
    entry = json.loads((home / "results/archive/manifest.json").read_text())["runs"][RUNS[0]]
    assert entry["precision"] in ("float32", "bfloat16")
    assert entry["machine"]["cores"]


def test_a_share_brings_its_weights_and_only_the_others_are_left(home, elsewhere):
    elsewhere(home / "runs.zip", "--out", home / "half.zip", "--share", "2/2", "--weights")
    assert "2 runs were added" in run(home, "rearing", "merge", "half.zip")
    assert sorted(trained(snakemake(home, f"results/demo/models/{RUNS[1]}"))) == RUNS[::2]
    assert (home / "results/demo/models" / RUNS[1] / "snapshots/9000/model.safetensors").exists()


def test_with_no_time_left_a_pack_stops_at_once(home, elsewhere):
    done = elsewhere(home / "runs.zip", "--out", home / "none.zip", "--minutes", "0.001")
    assert (done.returncode, "has 0 of 4 runs" in done.stdout) == (0, True)


def rewritten(origin, target, change):
    with zipfile.ZipFile(origin) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))


def test_a_damaged_foreign_or_stale_file_is_refused_by_name(home, packed):
    whole = (home / "done.zip").read_bytes()
    (home / "cut.zip").write_bytes(whole[: len(whole) // 2])
    rewritten(home / "done.zip", home / "bits.zip", lambda name, data: data[:-1] + b"!" if ".npy" in name else data)
    rewritten(home / "done.zip", home / "seed.zip", lambda _, data: data.replace(b'"seed": 1001', b'"seed": 7'))
    for name, cause in {"cut": "damaged", "bits": "has changed", "seed": "has changed", "runs": "is a pack"}.items():
        printed = run(home, "rearing", "merge", f"{name}.zip", succeeds=False)
        assert f"{name}.zip" in printed
        assert cause in printed

    (home / "items.csv").write_text(items("pushed"))
    assert "the suite mine is new or has changed" in run(home, "rearing", "merge", "done.zip", succeeds=False)
    write_files(home, merged(packed[1], {"recipes": {"mine": {"clip": 2}}}))
    assert "done.zip is stale, or of another project" in run(home, "rearing", "merge", "done.zip", succeeds=False)
    assert not list(home.glob("results/demo/store/*/run.json"))


def test_the_notebook_runs_a_pack(home):
    cells = json.loads((ROOT / "docs/run_a_pack.ipynb").read_text())["cells"]
    lines = [line.strip() for cell in cells if cell["cell_type"] == "code" for line in cell["source"]]
    (command,) = [line.split() for line in lines if "--out" in line]
    done = subprocess.run([sys.executable, *command[1:]], cwd=home, capture_output=True, text=True, check=True)
    assert (command[0], "has 4 of 4 runs" in done.stdout) == ("!python", True)
