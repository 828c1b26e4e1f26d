"""Progress as plain log lines, which stay readable when jobs run side by side."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import Any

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


class Progress:
    """Logs a line such as "1,200 of 5,000 steps, 03:10 left, loss 4.2" from time to time."""

    def __init__(self, unit: str, total: int | None = None, *, initial: int = 0, iterable: Iterable[Any] = ()) -> None:
        self.unit, self.total, self.n, self.initial, self.iterable, self.postfix = (
            unit,
            total,
            initial,
            initial,
            iterable,
            "",
        )
        self.began = self.logged = time.monotonic()

    def __iter__(self) -> Iterator[Any]:
        for item in self.iterable:
            yield item
            self.update()

    def set_postfix_str(self, text: str, refresh: bool = False) -> None:
        self.postfix = f", {text}" if text else ""

    def update(self, n: int = 1) -> None:
        self.n += n
        if n and (now := time.monotonic()) - self.logged >= SECONDS_BETWEEN_LINES:
            self.logged = now
            log.info("%s", str(self))

    def __str__(self) -> str:
        if not self.total:
            return f"{self.n:,} {self.unit}"
        done, left = self.n - self.initial, "?"
        if done > 0:
            minutes, seconds = divmod(int(max(self.total - self.n, 0) * (time.monotonic() - self.began) / done), 60)
            left = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removeprefix("0:")
        return f"{self.n:,} of {self.total:,} {self.unit}, {left} left{self.postfix}"
