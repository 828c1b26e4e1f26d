"""The package, installed in a new environment outside the checkout."""

import subprocess
import sys

import pytest

from helpers import ROOT, run, tiny_project
from reading import body_pages

pytestmark = pytest.mark.install


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_runs_the_workflow(tmp_path, origin):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    installed = {"bin_folder": tmp_path / "env/bin", "PATH": "/usr/local/bin:/usr/bin:/bin"}
    if origin == "wheel":
        run(tmp_path, "pip", "wheel", "--no-deps", ROOT, **installed)
    package = next(tmp_path.glob("*.whl")) if origin == "wheel" else f"git+{ROOT.as_uri()}"
    run(tmp_path, "pip", "install", "--constraint", ROOT / "envs/requirements.txt", package, **installed)
    run(tmp_path, "rearing", "init", "my study", **installed)
    folder = tmp_path / "my study"
    run(folder, "rearing", "new", "mine", **installed)
    run(folder, "snakemake", "--config", "run=mine", **installed)
    assert body_pages(folder / "results/demo/paper.pdf")[0].startswith("Does a model that has never seen")
    assert "site-packages" in run(folder, "python", "-c", "import rearing; print(rearing.__file__)", **installed)
    tiny = ("--configfile", "tiny.yaml", "--config", "leave_out=[gpt2]")  # Half of the time, and no file of ours.
    run(tiny_project(folder, laid_out=True), "snakemake", *tiny, **installed)
    assert (folder / "results/tiny/paper.pdf").read_bytes().startswith(b"%PDF")
