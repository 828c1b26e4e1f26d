"""What a detector finds."""

from collections.abc import Callable
from typing import NamedTuple

from rearing.corpus.parsed import Parsed

Span = tuple[int, int]  # words, from the first up to but not including the last


class Match(NamedTuple):
    span: Span
    slots: dict[str, Span]


Detect = Callable[[Parsed], list[Match]]
