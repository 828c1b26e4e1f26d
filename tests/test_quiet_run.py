"""`rearing run`, on a real workflow; and its estimate of the time left."""

import re

import pytest

from helpers import run
from rearing.workflow.project import lay_out
from rearing.workflow.watch import Watch
from small_project import CONFIG, write_files

STUDY = CONFIG["studies"]["mine"] | {"models": ["bigram"]}


@pytest.fixture
def folder(tmp_path):
    lay_out(tmp_path)
    return write_files(tmp_path, CONFIG | {"studies": {"mine": STUDY}})


def quietly(folder, *arguments, **options):
    return run(folder, "rearing", "run", *arguments, "--configfile", "mine.yaml", **options)


def test_it_prints_progress_and_the_papers_path_and_logs_the_rest(folder):
    assert "Job stats" in quietly(folder, "-n")
    printed = quietly(folder)
    assert len(printed.splitlines()) < 20
    assert re.search(r"^\d+ of \d+ jobs, .* left", printed, re.MULTILINE)
    paper, log = re.search(r"The paper is (.*), and the log is (.*)\n$", printed).groups()
    assert (folder / paper).read_bytes().startswith(b"%PDF")
    assert "rule write_paper" in (folder / log).read_text()
    assert "Nothing to be done" in quietly(folder)


def test_a_failure_shows_its_cause_and_the_log(folder):
    (folder / "text.txt").write_bytes(b"\0\1\2" * 99)
    printed = quietly(folder, succeeds=False)
    assert re.search(r"Error: .*text\.txt", printed)
    assert "Traceback" not in printed
    assert "Error in rule" in (folder / re.search("Its whole log is (.*)", printed)[1]).read_text()
    assert "Did you mean 'laptop'" in quietly(folder, "--config", "scale=laptp", succeeds=False)


def test_the_time_left_goes_by_the_jobs_that_have_finished():
    watch = Watch()
    for line in ("Provided cores: 2", "Job stats:", "job count", "train_model 5", "total 5", "rule train_model:"):
        watch.read(line, 0)
    watch.read("    jobid: 7", 0)
    watch.read("Finished jobid: 7 (Rule: train_model)", 600)
    assert watch.line(600) == "1 of 5 jobs, about 20 min left"
    for line in ("rule train_model:", "    jobid: 8"):
        watch.read(line, 600)
    # One slow job says nothing of the three that wait: its own 50 minutes again, and their 30.
    assert watch.line(3600) == "1 of 5 jobs, about 40 min left: train model"
