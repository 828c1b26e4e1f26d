"""The tiny configuration of the whole DAG. It takes minutes, so all of pytest's processes share one run of it."""

import os
import re
import shutil
import subprocess

from filelock import FileLock

from helpers import ROOT, run, tiny_project

HOSTILE_LABEL = "=$(touch ran) `touch ran` it's {x} $a^$ <b> #c"


class Project:
    """A laid-out workflow, whose files and code a test may change."""

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results/tiny"

    @classmethod
    def lay_out(cls, folder):
        project = cls(tiny_project(folder))
        project.change("tiny.yaml", "corpus: toy_tenth,", f'corpus: toy_tenth, label: "{HOSTILE_LABEL}",')
        return project

    def copy(self, folder):
        """As `cp -r` makes it: with new dates, in no order."""
        subprocess.run(["cp", "-r", self.folder, folder], check=True)
        return Project(folder)

    def snakemake(self, *arguments, succeeds=True, **environment):
        command = ["snakemake", *arguments, "--configfile", "tiny.yaml"]
        if (code := self.folder / "code/workflow_scripts").exists():
            environment["PYTHONPATH"] = str(code)
        return run(self.folder, *command, succeeds=succeeds, REARING_MIRROR="", **environment)

    def would_run(self, *arguments):
        return set(re.findall(r"^(?:local)?rule (\w+):", self.snakemake("-n", *arguments), re.MULTILINE))

    def change(self, path, old, new):
        text = (self.folder / path).read_text()
        assert old in text
        (self.folder / path).write_text(text.replace(old, new))

    def change_package(self, module, old, new):
        for part in ("workflow_scripts", "rules", "envs", "resources"):
            shutil.copytree(ROOT / part, self.folder / "code" / part, ignore=shutil.ignore_patterns("__pycache__"))
        self.change(f"code/workflow_scripts/rearing/{module}", old, new)


def shared_folder(tmp_path_factory):
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


def finished_project(tmp_path_factory, folder):
    """Give a copy in `folder`, with what the run `printed`. The first process to ask makes the run."""
    home = shared_folder(tmp_path_factory) / "tiny run"
    with FileLock(home.with_suffix(".lock")):
        if not (printed := home.with_suffix(".txt")).exists():
            shutil.rmtree(home, ignore_errors=True)
            (project := Project.lay_out(home)).snakemake("mirror")
            # From here on the run has no need of the network: the hub is switched off, and conda is out of reach.
            printed.write_text(project.snakemake(HF_HUB_OFFLINE="1", MAMBA_OFFLINE="true", CONDA_OFFLINE="true"))
    project = Project(home).copy(folder)
    project.printed = printed.read_text()
    return project
