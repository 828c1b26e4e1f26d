"""A warm start must not be told from a cold one, or the tests that rest on it would prove nothing."""

import os
import signal
import subprocess
import sys

import pytest

from helpers import BIN
from rearing import __version__
from warm import warmed

pytestmark = pytest.mark.skipif(sys.platform != "linux" or "COLD" in os.environ, reason="All commands start cold.")
WAITS = "import time; print('waiting', flush=True); time.sleep(60)"


def start(folder, program, **environment):
    (folder / "rearing").write_text(program)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, folder / "rearing", "two words"]
    return subprocess.Popen(command, cwd=folder, env=warmed(os.environ | environment, BIN), text=True, **pipes)


def test_a_fork_has_the_libraries_and_all_else_from_its_caller(tmp_path):
    (tmp_path / "code").mkdir()
    (tmp_path / "code/rearing.py").write_text("WHOSE = 'a copy'")
    program = """
import os, sys
print("torch" in sys.modules)
import rearing, torch
print(rearing.WHOSE, sys.argv[1:], os.getcwd(), os.environ["WORD"], input(), torch.get_num_threads(), sep="|")
sys.exit("stopped")
"""
    fork = start(tmp_path, program, PYTHONPATH=str(tmp_path / "code"), WORD="word", OMP_NUM_THREADS="2")
    assert fork.communicate("typed") == (f"True\na copy|['two words']|{tmp_path}|word|typed|2\n", "stopped\n")
    assert fork.returncode == 1


def test_a_changed_copy_of_the_package_replaces_each_of_its_modules(tmp_path):
    program = "import sys; from rearing.version import __version__; print(__version__, 'rearing.cli' in sys.modules)"
    assert start(tmp_path, program).communicate()[0] == f"{__version__} True\n"
    (tmp_path / "code/rearing").mkdir(parents=True)
    (tmp_path / "code/rearing/__init__.py").touch()
    (tmp_path / "code/rearing/version.py").write_text("__version__ = 'changed'")
    assert start(tmp_path, program, PYTHONPATH=str(tmp_path / "code")).communicate()[0] == "changed False\n"


def test_a_job_of_slurm_starts_cold(tmp_path):
    program = "import sys; print('torch' in sys.modules)"
    assert start(tmp_path, program, SLURM_JOB_ID="1").communicate()[0] == "False\n"


def test_forks_draw_other_random_numbers(tmp_path):
    program = "import numpy, random, torch; print(random.random(), numpy.random.rand(), torch.rand(1).item())"
    first, second = (start(tmp_path, program).communicate()[0].split() for _ in range(2))
    assert len({*first, *second}) == 6


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_the_fork(tmp_path, number):
    fork = start(tmp_path, WAITS)
    assert fork.stdout.readline() == "waiting\n"
    fork.send_signal(number)
    assert fork.communicate(timeout=30) == ("", "")
    assert fork.returncode == -number
