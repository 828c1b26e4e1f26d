"""The package, installed in a new environment outside the checkout."""

import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import PathDistribution, distribution

import pytest
from packaging.requirements import Requirement

from helpers import BIN, ROOT, run, tiny_project
from reading import body_pages

pytestmark = pytest.mark.install


def required_by(package):
    """Find the installed packages that this one's metadata asks for, and those that they ask for."""
    found, waiting = {}, [(package, "")]
    while waiting:
        asking, extra = waiting.pop()
        for wanted in map(Requirement, asking.requires or ()):
            if not wanted.marker or wanted.marker.evaluate({"extra": extra}):
                installed = distribution(wanted.name)
                new = {(installed.name, extra) for extra in ("", *wanted.extras)} - found.keys()
                found |= dict.fromkeys(new, installed)
                waiting += [(installed, extra) for _, extra in new]
    return found.values()


def lend_requirements(wheel, environment):
    """Link this environment's copy of what the wheel requires, and of nothing else, to spare pip some minutes."""
    (packages,) = environment.glob("lib/python*/site-packages")
    (metadata,) = [path for path in zipfile.Path(wheel).iterdir() if path.name.endswith(".dist-info")]
    for package in required_by(PathDistribution(metadata)):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / name).exists():
                (packages / name).symlink_to(package.locate_file(name))
    script = (BIN / "snakemake").read_text().replace(str(BIN), str(environment / "bin"))
    (environment / "bin/snakemake").touch(0o755)
    (environment / "bin/snakemake").write_text(script)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_runs_the_workflow(tmp_path, monkeypatch, origin):
    """From git, pip fetches all anew. For the wheel, it checks that what is lent meets each requirement."""
    monkeypatch.delenv("PYTHONPATH", raising=False)
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    installed = {"bin_folder": tmp_path / "env/bin", "PATH": "/usr/local/bin:/usr/bin:/bin"}
    if origin == "wheel":
        run(tmp_path, "pip", "wheel", "--no-deps", ROOT, **installed)
        lend_requirements(wheel := next(tmp_path.glob("*.whl")), tmp_path / "env")
    package = ("--no-index", wheel) if origin == "wheel" else (f"git+{ROOT.as_uri()}",)
    run(tmp_path, "pip", "install", "--constraint", ROOT / "envs/requirements.txt", *package, **installed)
    assert "No module named 'pytest'" in run(tmp_path, "python", "-c", "import pytest", succeeds=False, **installed)
    run(tmp_path, "rearing", "init", "my study", COLD="1", **installed)
    folder = tmp_path / "my study"
    assert str(tmp_path / "env") in run(folder, "python", "-c", "import rearing; print(rearing.__file__)", **installed)

    run(folder, "rearing", "new", "mine", COLD="1", **installed)
    # test_own_study.py runs it at its own size.
    small = "corpora={mine_text: {words: 10000, heldout_share: 0.1}}"
    run(folder, "rearing", "run", "--config", "run=mine", small, **installed)
    assert body_pages(folder / "results/demo/paper.pdf")[0].startswith("Does a model that has never seen")
    shutil.rmtree(folder / "studies/mine")  # or the tiny run would train it again, at its own size
    tiny = ("--configfile", "tiny.yaml", "--config", "leave_out=[gpt2]")  # Half of the time, and no file of ours.
    run(tiny_project(folder, laid_out=True), "snakemake", *tiny, **installed)
    assert (folder / "results/tiny/paper.pdf").read_bytes().startswith(b"%PDF")
