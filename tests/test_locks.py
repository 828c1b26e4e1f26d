"""A killed run's lock is removed, and no other is."""

import subprocess
import sys

import pytest

from rearing.io.files import write_text
from rearing.workflow.locks import HOLDERS, SNAKEMAKE_LOCKS, advice_on_a_lock, unlock_after_a_kill

LOCK = SNAKEMAKE_LOCKS / "0.output.lock"
HOLD = "from rearing.workflow.locks import hold_folder; hold_folder(); print(flush=True); input()"


@pytest.fixture(autouse=True)
def locked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_text(LOCK, "results/demo/paper.pdf\n")


def test_the_lock_stays_while_its_run_lives_and_goes_after_a_kill():
    with subprocess.Popen([sys.executable, "-c", HOLD], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        run.stdout.readline()
        assert (unlock_after_a_kill(), LOCK.exists()) == (False, True)
        assert f"`kill {run.pid}`" in advice_on_a_lock()
        run.kill()
    assert (unlock_after_a_kill(), LOCK.exists()) == (True, False)


@pytest.mark.parametrize(("marks", "where"), [([], "run."), (["12@another-node"], "run, on another-node.")])
def test_a_lock_whose_run_may_live_stays_and_the_user_is_told_what_to_do(marks, where):
    for mark in marks:
        write_text(HOLDERS / mark, "")
    assert (unlock_after_a_kill(), LOCK.exists()) == (False, True)
    assert f"{where} If that was killed, run `rearing run --unlock`" in advice_on_a_lock()
