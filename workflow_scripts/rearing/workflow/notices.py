"""Carry the jobs' warnings to `rearing run`. They go through files, since a cluster's job has no terminal."""

import logging
import os
import sysconfig
import uuid
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rearing.errors import RearingError
from rearing.io.files import read_json, write_json
from rearing.layout import PACKAGE
from rearing.progress import log

MAILBOX = "REARING_WARNINGS"  # names the folder that `rearing run` watches
LIBRARIES = (str(PACKAGE), *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")))


class Notice(NamedTuple):
    job: str
    text: str


class Collector(logging.Handler):
    """Keeps a job's warnings for its record, and posts each at once."""

    def __init__(self, job: str) -> None:
        super().__init__(logging.WARNING)
        self.job, self.notices = job, list[Notice]()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.WARNING and (notice := Notice(self.job, record.getMessage())) not in self.notices:
            self.notices.append(notice)
            if folder := os.environ.get(MAILBOX):
                write_json(Path(folder, f"{uuid.uuid4().hex}.json"), notice)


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
    if folder := os.environ.get(MAILBOX):
        with Path(folder, "records.txt").open("a", encoding="utf-8") as file:
            file.write(f"{record.absolute()}\n")


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def take(self) -> Iterator[Notice]:
        for file in sorted(self.folder.glob("[!.]*.json"), key=lambda file: file.stat().st_mtime):
            yield Notice(*read_json(file))
            file.unlink()

    def recorded(self) -> Iterator[Notice]:
        """Yield the warnings of each job that the results rest on, whenever it ran."""
        listing = self.folder / "records.txt"
        for record in dict.fromkeys(listing.read_text(encoding="utf-8").splitlines() if listing.exists() else ()):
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
