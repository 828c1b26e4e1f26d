"""`rearing run`, on a real workflow; and its estimate of the time left."""

import re
import socket

import pytest

from helpers import run
from rearing.io.files import write_text
from rearing.workflow.locks import HOLDERS, SNAKEMAKE_LOCKS
from rearing.workflow.notices import Mailbox, Notice, summary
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


def leave_a_killed_runs_lock(folder):
    write_text(folder / SNAKEMAKE_LOCKS / "0.output.lock", "results/demo/paper.pdf\n")
    write_text(folder / HOLDERS / f"1@{socket.gethostname()}", "")


def test_it_prints_progress_and_the_papers_path_and_logs_the_rest(folder):
    corpus = CONFIG["corpora"]["mine"] | {"label": "tales of a river", "words": 2000}
    write_files(folder, CONFIG | {"studies": {"mine": STUDY}, "corpora": {"mine": corpus}})
    assert "Job stats" in quietly(folder, "-n")
    leave_a_killed_runs_lock(folder)
    printed = quietly(folder)
    assert len(printed.splitlines()) < 25
    assert "the last run in this folder was killed" in printed
    at_once, at_the_end = "\n[build_corpus mine] Warning: `words` stops", "\n- [build_corpus mine] `words` stops"
    assert printed.index(at_once) < printed.rindex(" left") < printed.index(at_the_end)
    page = (folder / "results/demo/paper.html").read_text()
    assert ("read tales of a river, and" in page, "State of the Union" in page) == (True, False)
    assert re.search(r"^\d+ of \d+ jobs, .* left", printed, re.MULTILINE)
    paper, log = re.search(r"The paper is (.*), and the log is (.*)\n$", printed).groups()
    assert (folder / paper).read_bytes().startswith(b"%PDF")
    assert "rule write_paper" in (folder / log).read_text()
    again = quietly(folder)
    assert ("Nothing to be done" in again, at_once in again, at_the_end in again) == (True, False, True)


def test_a_failure_shows_its_cause_and_the_log(folder):
    (folder / "text.txt").write_bytes(b"\0\1\2" * 99)
    printed = quietly(folder, succeeds=False)
    assert re.search(r"Error: .*text\.txt", printed)
    assert "Traceback" not in printed
    assert "The job's log is results/demo/logs/build_corpus/mine.log" in printed
    assert "Error in rule" in (folder / re.search("Its whole log is (.*)", printed)[1]).read_text()
    assert "Did you mean 'laptop'" in quietly(folder, "--config", "scale=laptp", succeeds=False)


def test_snakemakes_own_refusals_are_told_in_a_few_lines(folder):
    assert quietly(folder, "papre", succeeds=False).startswith("MissingRuleException:\nNo rule to produce papre")
    assert "has given way to wh_exposure" in quietly(folder, "no_wh_questions", succeeds=False)
    write_text(folder / SNAKEMAKE_LOCKS / "0.output.lock", "results/demo/paper.pdf\n")
    assert quietly(folder, succeeds=False).startswith("Error: This folder is locked by another run. If that was killed")


def test_a_half_written_event_waits_for_its_end(tmp_path):
    mailbox = Mailbox(tmp_path)
    (tmp_path / "job").write_text('{"event": "a"}\n{"event"')
    assert list(mailbox.take()) == [{"event": "a"}]
    (tmp_path / "job").write_text('{"event": "a"}\n{"event": "b"}\n')
    assert list(mailbox.take()) == [{"event": "b"}]


def test_the_summary_has_each_warning_once_however_many_there_are():
    notices = [*(Notice(f"score {run}", "Warning: same") for run in "abcc"), *(Notice("", f"n{n}") for n in range(20))]
    assert summary(notices) == ["", "21 warnings:", "- [score a and 2 more] same", *(f"- n{n}" for n in range(20))]


def test_the_time_left_goes_by_the_jobs_that_have_finished():
    watch = Watch()
    started = {"event": "job_info", "rule_name": "train_model", "threads": 1, "output": []}
    watch.read({"event": "resources_info", "cores": 2, "nodes": None}, 0)
    watch.read({"event": "run_info", "stats": {"train_model": 5, "total": 5}}, 0)
    watch.read(started | {"jobid": 7}, 0)
    watch.read({"event": "job_finished", "job_id": 7}, 600)
    assert watch.line(600) == "1 of 5 jobs, about 20 min left"
    watch.read(started | {"jobid": 8}, 600)
    # One slow job says nothing of the three that wait: its own 50 minutes again, and their 30.
    assert watch.line(3600) == "1 of 5 jobs, about 40 min left: train model"
