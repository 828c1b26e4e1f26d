"""Carry warnings, errors and events to `rearing run`. They go through files, since a cluster's job has no terminal."""

import json
import logging
import os
import socket
import sysconfig
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rearing.errors import RearingError
from rearing.io.files import read_json
from rearing.layout import PACKAGE
from rearing.progress import log, log_to_terminal

MAILBOX = "REARING_MAILBOX"  # names the folder that `rearing run` watches
LIBRARIES = (str(PACKAGE), *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))


class Notice(NamedTuple):
    job: str
    text: str


def post(event: str, **fields: Any) -> None:
    if folder := os.environ.get(MAILBOX):
        # Appending is not atomic across machines, so each process has a file. A job may outlive the folder.
        with suppress(OSError), Path(folder, f"{os.getpid()}@{socket.gethostname()}").open("a") as file:
            file.write(json.dumps({"event": event, **fields}) + "\n")


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self.folder, self.bytes_read = folder, Counter[Path]()

    def take(self) -> Iterator[dict[str, Any]]:
        """Yield what has been posted since the last call. A line that is still being written waits."""
        for path in sorted(self.folder.iterdir()):
            with path.open("rb") as file:
                file.seek(self.bytes_read[path])
                for line in (line for line in file.read().splitlines(keepends=True) if line.endswith(b"\n")):
                    self.bytes_read[path] += len(line)
                    yield json.loads(line)


class Collector(logging.Handler):
    """Posts what is logged, and keeps the warnings for the job's record."""

    def __init__(self, job: str, level: int = logging.WARNING) -> None:
        super().__init__(level)
        self.job, self.notices = job, list[Notice]()

    def emit(self, record: logging.LogRecord) -> None:
        if (notice := Notice(self.job, self.format(record))) not in self.notices:
            self.notices += [notice] * (record.levelno == logging.WARNING)
            post("logged", level=record.levelno, **notice._asdict())


def log_to_user() -> None:
    """Send what Snakemake's own process logs to `rearing run` if that started it, and otherwise to the terminal."""
    log_to_terminal()
    if MAILBOX in os.environ:
        log.handlers = [Collector("", logging.INFO)]


def log_users_warnings() -> None:
    """Make `warnings.warn` in a study's own code a warning of the job. Those of libraries are left as they are."""
    otherwise = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], filename: str, lineno: int, *more: Any) -> None:
        if category is UserWarning and not filename.startswith(LIBRARIES):
            log.warning("%s, line %d: %s", Path(filename).name, lineno, message)
        else:
            otherwise(message, category, filename, lineno, *more)

    warnings.showwarning = show  # type: ignore[assignment]


def note_job(record: Path) -> None:
    """Tell `rearing run` that the results rest on this job, whose warnings hold even if it need not run again."""
    post("needed", record=str(record.absolute()))


def recorded_warnings(records: Iterable[str]) -> Iterator[Notice]:
    for record in dict.fromkeys(records):
        with suppress(OSError, RearingError):
            yield from (Notice(*one) for one in read_json(Path(record)).get("warnings", ()))


def summary(notices: Iterable[Notice]) -> list[str]:
    """List each warning once, however many jobs gave it."""
    jobs: dict[str, list[str]] = {}
    for job, text in dict.fromkeys(notices):
        jobs.setdefault(text.removeprefix("Warning: "), []).append(job)
    lines = [
        "- " + f"[{first}{f' and {len(others)} more' * bool(others)}] " * bool(first) + text
        for text, (first, *others) in jobs.items()
    ]
    return ["", f"{len(lines)} warning{'s' * (len(lines) > 1)}:", *lines] if lines else []
