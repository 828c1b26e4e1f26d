"""The wrappers of Slurm's commands, before stand-ins that need SLURM_CONF as a site's commands may."""

import os
import subprocess

import pytest

from helpers import run
from rearing.io.files import write_text
from rearing.workflow.cluster import wrap_slurm_commands

NEEDS_ITS_CONFIG = '#!/usr/bin/env bash\n[[ $SLURM_CONF == "/a site/slurm.conf" ]] || { echo no config >&2; exit 1; }\n'
COMMANDS = {
    "srun": 'while [[ $1 == -* ]]; do shift; done\nexec "$@"\n',
    "squeue": "printf '%s\\n' '1|PREEMPTED' '2|CANCELLED by 1000' '3|RUNNING' '4|NODE_FAIL'\nexit $1\n",
}
RULE = 'rule one:\n    output: "made"\n    shell: "touch {output}"\n'


@pytest.fixture
def site(tmp_path, monkeypatch):
    for name, script in COMMANDS.items():
        write_text(path := tmp_path / "bin" / name, NEEDS_ITS_CONFIG + script)
        path.chmod(0o755)
    (folder := tmp_path / "my [own] study").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("SLURM_CONF", "/a site/slurm.conf")
    monkeypatch.setenv("REARING_SLURM_CONF", "/the login node's")
    return folder


def test_the_jobstep_plugins_srun_gets_the_nodes_config(site):
    command = ("snakemake", "--executor", "slurm-jobstep", "--jobs", "1", "--scheduler", "greedy")
    write_text(site / "Snakefile", RULE)
    assert "no config" in run(site, *command, succeeds=False)
    write_text(site / "Snakefile", f"from rearing.workflow.cluster import *\nwrap_slurm_commands()\n{RULE}")
    run(site, *command)
    assert (site / "made").exists()


def test_squeue_gets_its_config_in_an_allocation_and_shows_ended_jobs_as_such(site, monkeypatch):
    for _ in range(2):  # A job reads the Snakefile again.
        wrap_slurm_commands()
    monkeypatch.delenv("SLURM_CONF")
    done = subprocess.run(["squeue", "7"], capture_output=True, text=True, timeout=30)
    assert (done.stdout.split(), done.returncode) == (["1|FAILED", "2|CANCELLED", "3|RUNNING", "4|FAILED"], 7)
