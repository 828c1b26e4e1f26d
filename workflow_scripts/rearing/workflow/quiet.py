"""`rearing run`: Snakemake with one line of progress, its own output in a log, and the findings at the end."""

import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import IO

from rearing.experiment.outdated import refuse_old_names
from rearing.layout import FINDINGS
from rearing.progress import marked
from rearing.workflow.jobs import SCRATCH
from rearing.workflow.locks import advice_on_a_lock
from rearing.workflow.notices import MAILBOX, Mailbox, Notice, recorded_warnings, summary
from rearing.workflow.watch import Watch

LOGS = Path("results/logs")
# Each job that ends leaves a timer that wakes Snakemake once a timespan. At its default of 1 s, a hundred of them take
# a fifth of a core.
SNAKEMAKE, PACE = (sys.executable, "-m", "snakemake"), ("--max-jobs-per-timespan", "500/5s")
# With these, Snakemake's own output is what is asked for.
PLAIN = re.compile(
    r"-[a-z]*[npvhlSD][a-z]*|--(dry-?run|help|version|verbose|printshellcmds|quiet|debug.*|list.*|lint|unlock|touch"
    r"|.*summary|dag|.*graph|report|delete.*|cleanup.*|logger)(=.*)?"
)
LINES_IN_A_FILE, LINES_OF_A_CAUSE = 10, 12


class _Screen:
    """On a terminal the line of progress is rewritten. Elsewhere it is printed for each tenth of the jobs."""

    def __init__(self, log: IO[str]) -> None:
        self.log, self.watch, self.lock, self.tenth = log, Watch(), threading.RLock(), -1
        self.said, self.warnings, self.errors = set[str](), list[Notice](), list[str]()

    def say(self, text: str, stream: IO[str] | None = None) -> None:
        with self.lock:
            if sys.stderr.isatty():
                print("\r\033[K", end="", file=sys.stderr, flush=True)
            print(text, file=stream or sys.stdout, flush=True)

    def tell(self, notice: Notice, level: int) -> None:
        """Show a note or a warning, unless another job has given the same. An error waits for the end."""
        job = f"[{notice.job}] " * bool(notice.job)
        line = job + (marked(notice.text) if level == logging.WARNING else notice.text)
        with self.lock:
            if not job:  # A job's lines are in the log already.
                print(line, file=self.log)
            self.warnings += [notice] * (level == logging.WARNING)
            if level >= logging.ERROR:
                self.errors.append(line)
            elif notice.text not in self.said:
                self.said.add(notice.text)
                self.say(line, sys.stderr)

    def read(self, mailbox: Mailbox) -> None:
        for event in mailbox.take():
            if event["event"] == "logged":
                self.tell(Notice(event["job"], event["text"]), event["level"])
            else:
                self.watch.read(event, time.monotonic())

    def progress(self) -> None:
        with self.lock:
            if not (total := self.watch.planned.total()) or self.watch.done == total:
                return
            line = self.watch.line(time.monotonic())
            if sys.stderr.isatty():
                print(f"\r\033[K{line[: shutil.get_terminal_size().columns - 1]}", end="", file=sys.stderr, flush=True)
            elif total > LINES_IN_A_FILE and self.tenth < (tenth := LINES_IN_A_FILE * self.watch.done // total):
                self.tenth = tenth
                print(line, file=sys.stderr, flush=True)

    def pass_on(self, output: IO[str]) -> None:
        """Show what jobs print, such as a plan or a review's summary."""
        for line in output:
            self.say(line.rstrip("\n"))

    def keep(self, errors: IO[str]) -> None:
        """Write stderr to the log. A line that opens with `Note:` or `Warning:` is meant for the user too."""
        for line in errors:
            if line.startswith(("Note:", "Warning:")):
                self.tell(Notice("", line.rstrip("\n")), logging.INFO if line.startswith("Note:") else logging.WARNING)
            else:
                with self.lock:
                    self.log.write(line)


def _failure(screen: _Screen, log: Path) -> list[str]:
    watch, failed = screen.watch, screen.watch.failures[:1]
    if "LockException" in watch.exceptions:
        return [f"Error: {advice_on_a_lock()}"]
    causes = [*screen.errors, *watch.exceptions.values(), *(job["rule_msg"] for job in failed if job["rule_msg"])]
    lines = causes[0].splitlines() if causes else log.read_text(encoding="utf-8").splitlines()[-LINES_OF_A_CAUSE:]
    if len(lines) > LINES_OF_A_CAUSE:
        lines = [lines[0], "…", *lines[2 - LINES_OF_A_CAUSE :]]
    lines += [f"The job's log is {path}" for job in failed for path in job["log"][:1]]
    return [*lines, f"The run stopped. Its whole log is {log}"]


def _success(watch: Watch, log: Path) -> list[str]:
    if not watch.planned:
        return ["Nothing to be done: all is up to date."]
    if "write_paper" not in watch.outputs:
        return [f"Done. The log is {log}"]
    root = Path(watch.outputs["write_paper"][0]).parent
    findings = (root / FINDINGS).read_text(encoding="utf-8").splitlines()
    return ["", *findings, "", f"The paper is {root / 'paper.pdf'}, and the log is {log}"]


def run_quietly(arguments: list[str]) -> int:
    if any(map(PLAIN.fullmatch, arguments)):
        return subprocess.run([*SNAKEMAKE, *PACE, *arguments], check=False).returncode
    for folder in (LOGS, SCRATCH):
        folder.mkdir(parents=True, exist_ok=True)
    path = LOGS / f"{time.strftime('%Y-%m-%dT%H%M%S')}.log"
    with (
        path.open("a", buffering=1, encoding="utf-8") as log,
        tempfile.TemporaryDirectory(prefix="mailbox-", dir=SCRATCH.absolute(), ignore_cleanup_errors=True) as mail,
    ):
        status = _follow(arguments, Mailbox(Path(mail)), screen := _Screen(log))
    if "MissingRuleException" in screen.watch.exceptions:
        refuse_old_names(arguments, ())
    # After a failure, a record may be that of a job which was about to run again.
    warnings = summary([*screen.warnings, *recorded_warnings(() if status else screen.watch.records)])
    ending = _failure(screen, path) if status else _success(screen.watch, path)
    screen.say("\n".join([*warnings, *ending]), sys.stderr if status else None)
    return status


def _follow(arguments: list[str], mailbox: Mailbox, screen: _Screen) -> int:
    with subprocess.Popen(
        [*SNAKEMAKE, "--logger", "rearing", *PACE, *arguments],  # In this order, no target is taken for a logger.
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        env=os.environ | {MAILBOX: str(mailbox.folder)},
    ) as snakemake:
        # Ctrl-C reaches Snakemake too, which stops its jobs. Their checkpoints are worth the wait.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: snakemake.terminate())
        readers = [
            threading.Thread(target=screen.pass_on, args=[snakemake.stdout]),
            threading.Thread(target=screen.keep, args=[snakemake.stderr]),
        ]
        for reader in readers:
            reader.start()
        while waiting := [reader for reader in readers if reader.is_alive()]:
            screen.progress()
            waiting[0].join(0.25)
            screen.read(mailbox)
    screen.read(mailbox)
    return snakemake.returncode
