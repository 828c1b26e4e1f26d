"""The package, installed in a new environment outside the checkout."""

import subprocess
import sys
import zipfile
from importlib.metadata import PathDistribution, distribution

import pytest
from packaging.requirements import Requirement

import tutorial
from helpers import BIN, ROOT, run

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
def test_an_installed_package_runs_the_tutorial(tmp_path, monkeypatch, origin):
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
    assert str(tmp_path / "env") in run(
        tmp_path, "python", "-c", "import rearing; print(rearing.__file__)", **installed
    )
    run(tmp_path, "rearing", "init", "tiny study", COLD="1", **installed)
    run(tmp_path / "tiny study", "rearing", "new", "mine", COLD="1", **installed)
    assert (tmp_path / "tiny study/studies/mine/suites/demonstratives.csv").exists()
    (home := tmp_path / "my home").mkdir()
    tutorial.check(*tutorial.follow(home, **installed))
