"""Progress as plain log lines, which stay readable when jobs run side by side."""

import logging
import time
from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import TypeVar

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 10
log = logging.getLogger("rearing")


class Progress:
    def __init__(self, unit: str, total: int | None = None, done: int = 0) -> None:
        self.unit, self.total, self.done = unit, total, done
        self._done_at_start = done
        self._started = self._shown = time.monotonic()

    def advance(self, amount: int = 1, remark: str = "") -> None:
        self.done += amount
        now = time.monotonic()
        if now - self._shown < SECONDS_BETWEEN_LINES or self.done == self._done_at_start:
            return
        self._shown = now
        line = f"{self.done:,} {self.unit}"
        if self.total:
            left = (now - self._started) * max(self.total - self.done, 0) / (self.done - self._done_at_start)
            line = f"{self.done:,} of {self.total:,} {self.unit}, {timedelta(seconds=round(left))} left"
        log.info("%s", f"{line}, {remark}" if remark else line)


def track(things: Collection[T], unit: str) -> Iterator[T]:
    progress = Progress(unit, len(things))
    for thing in things:
        yield thing
        progress.advance()
