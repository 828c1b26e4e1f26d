"""`rearing run`: Snakemake with one line of progress, its own output in a log, and the findings at the end."""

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

from rearing.layout import FINDINGS
from rearing.progress import marked
from rearing.workflow.jobs import SCRATCH
from rearing.workflow.locks import advice_on_a_lock
from rearing.workflow.notices import MAILBOX, Mailbox, Notice, summary
from rearing.workflow.watch import LOCKED, NOTICE, Watch

LOGS = Path("results/logs")
# Each job that ends leaves a timer that wakes Snakemake once a timespan. At its default of 1 s, a hundred of them take
# a fifth of a core.
SNAKEMAKE = (sys.executable, "-m", "snakemake", "--max-jobs-per-timespan", "500/5s")
# With these, Snakemake's own output is what is asked for.
PLAIN = re.compile(
    r"-[a-z]*[npvhlSD][a-z]*|--(dry-?run|help|version|verbose|printshellcmds|quiet|debug.*|list.*|lint|unlock|touch"
    r"|.*summary|dag|.*graph|report|delete.*|cleanup.*)(=.*)?"
)
LINES_IN_A_FILE, LAST_LINES = 10, 10


class _Screen:
    """On a terminal the line of progress is rewritten. Elsewhere it is printed for each tenth of the jobs."""

    def __init__(self, watch: Watch) -> None:
        self.watch, self.lock, self.tenth = watch, threading.Lock(), -1
        self.said, self.warnings = set[str](), list[Notice]()
        self.root: Path | None = None

    def say(self, text: str, stream: IO[str] | None = None) -> None:
        with self.lock:
            if sys.stderr.isatty():
                print("\r\033[K", end="", file=sys.stderr, flush=True)
            print(text, file=stream or sys.stdout, flush=True)

    def warn(self, notice: Notice) -> None:
        """Show a warning, unless another job has given the same."""
        self.warnings.append(notice)
        if notice.text not in self.said:
            self.said.add(notice.text)
            self.say(f"[{notice.job}] " * bool(notice.job) + marked(notice.text), sys.stderr)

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
        """What jobs print, such as a plan or a review's summary."""
        for line in output:
            if found := re.fullmatch(r"rearing: the .*, into (.*)/\.\n", line):
                self.root = Path(found[1])
            self.say(line.rstrip("\n"))

    def follow(self, errors: IO[str], log: IO[str]) -> None:
        for line in errors:
            log.write(line)
            with self.lock:
                self.watch.read(line := line.rstrip("\n"), time.monotonic())
            if line.startswith("Warning:"):  # Snakemake's own process gave it. A job's come through the mailbox.
                self.warn(Notice("", line))
            elif NOTICE.match(line) and line not in self.said:
                self.said.add(line)
                self.say(line, sys.stderr)


def _ending(screen: _Screen, status: int, log: Path) -> list[str]:
    watch, root = screen.watch, screen.root
    if status and watch.cause[:1] == [LOCKED]:
        return [f"Error: {advice_on_a_lock()}"]
    if status:
        cause = watch.cause or log.read_text(encoding="utf-8").splitlines()[-LAST_LINES:]
        jobs = [f"The job's log is {path}" for path in watch.logs[:1]]
        return [*cause, *jobs, f"The run stopped. Its whole log is {log}"]
    if not watch.planned:
        return ["Nothing to be done: all is up to date."]
    if "write_paper" not in watch.planned or not root:
        return [f"Done. The log is {log}"]
    findings = (root / FINDINGS).read_text(encoding="utf-8").splitlines()
    return ["", *findings, "", f"The paper is {root / 'paper.pdf'}, and the log is {log}"]


def run_quietly(arguments: list[str]) -> int:
    if any(map(PLAIN.fullmatch, arguments)):
        return subprocess.run([*SNAKEMAKE, *arguments], check=False).returncode
    for folder in (LOGS, SCRATCH):
        folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="warnings-", dir=SCRATCH.absolute(), ignore_cleanup_errors=True) as mail:
        return _run(arguments, Mailbox(Path(mail)))


def _run(arguments: list[str], mailbox: Mailbox) -> int:
    path, screen = LOGS / f"{time.strftime('%Y-%m-%dT%H%M%S')}.log", _Screen(Watch())
    with (
        path.open("a", buffering=1, encoding="utf-8") as log,
        subprocess.Popen(
            [*SNAKEMAKE, *arguments],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            env=os.environ | {MAILBOX: str(mailbox.folder)},
        ) as snakemake,
    ):
        # Ctrl-C reaches Snakemake too, which stops its jobs. Their checkpoints are worth the wait.
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: snakemake.terminate())
        readers = [
            threading.Thread(target=screen.pass_on, args=[snakemake.stdout]),
            threading.Thread(target=screen.follow, args=[snakemake.stderr, log]),
        ]
        for reader in readers:
            reader.start()
        while waiting := [reader for reader in readers if reader.is_alive()]:
            screen.progress()
            waiting[0].join(0.25)
            for notice in mailbox.take():
                screen.warn(notice)
    # After a failure, a record may be that of a job which was about to run again.
    warnings = [*screen.warnings, *mailbox.take(), *(() if snakemake.returncode else mailbox.recorded())]
    ending = [*summary(warnings), *_ending(screen, snakemake.returncode, path)]
    screen.say("\n".join(ending), sys.stderr if snakemake.returncode else None)
    return snakemake.returncode
