"""Progress as plain log lines, which stay readable when jobs run side by side."""

import logging
from typing import Any

from tqdm import tqdm

SECONDS_BETWEEN_LINES = 10
log = logging.getLogger("rearing")


class Marked(logging.Formatter):
    """Starts each warning with the word that says so."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        if record.levelno == logging.WARNING:
            record.message = marked(record.message)
        return super().formatMessage(record)


def marked(warning: str) -> str:
    return warning if warning.startswith(("Warning:", "Note:")) else f"Warning: {warning}"


def log_to_terminal() -> None:
    (terminal := logging.StreamHandler()).setFormatter(Marked())
    log.handlers, log.propagate = [terminal], False
    log.setLevel(logging.INFO)


class Progress(tqdm):
    monitor_interval = 0  # no thread

    def __init__(self, unit: str, total: int | None = None, **options: Any) -> None:
        line = "{n:,} of {total:,} {unit}, {remaining} left{postfix}" if total else "{n:,} {unit}"
        pace = {"mininterval": SECONDS_BETWEEN_LINES, "delay": SECONDS_BETWEEN_LINES, "miniters": 1, "smoothing": 0}
        super().__init__(unit=unit, total=total, bar_format=line, leave=False, ncols=200, **pace, **options)

    def display(self, msg: str | None = None, pos: int | None = None) -> bool:
        if msg is None:
            log.info("%s", self)
        return False
