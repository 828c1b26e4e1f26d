"""What a detector finds."""

from collections.abc import Callable
from typing import NamedTuple

from rearing.corpus.parsed import Parsed
from rearing.errors import RearingError, suggest
from rearing.io.python import load_python
from rearing.layout import shipped

Span = tuple[int, int]  # words, from the first up to but not including the last


class Match(NamedTuple):
    span: Span
    slots: dict[str, Span]


Detect = Callable[[Parsed], list[Match]]


class BuiltIn(NamedTuple):
    """Describes a detector that YAML cannot state."""

    detect: Detect
    slots: tuple[str, ...]
    search: str | None = None


def built_in_detectors() -> dict[str, BuiltIn]:
    return load_python(shipped() / "resources" / "constructions.py").DETECTORS


def slot_span(match: Match, slot: str) -> tuple[int, int]:
    if slot not in match.slots:
        raise RearingError(f"A match has no slot {slot!r}. {suggest(slot, match.slots)}")
    return match.slots[slot]
