"""Texts that are longer than a model's context."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rearing.errors import RearingError
from rearing.models.interface import SequenceScores, joined


class Window(NamedTuple):
    start: int
    first_scored: int
    end: int


def windows(length: int, size: int | None, stride: int | None) -> Iterator[Window]:
    """Window k starts at k times the stride. A token is scored in the first that holds it and the one before it."""
    if not size or not stride or length <= size:
        yield Window(0, 0, length)
        return
    check_stride(stride, size)
    yield Window(0, 0, size)
    for start in range(stride, length - size + stride, stride):
        yield Window(start, start - stride + size, min(start + size, length))


def check_stride(stride: int | None, size: int | None) -> None:
    if stride is not None and (stride < 1 or (size and stride >= size)):
        limit = f" and below {size}, the tokens of a text that this model's context holds" if size else ""
        raise RearingError(f"The stride is {stride}. It must be at least 1{limit}.")


def stitched(scores: SequenceScores, cuts: list[Window]) -> SequenceScores:
    """From the scores of all of these windows, end to end, those that count."""
    ends = np.cumsum([cut.end - cut.start for cut in cuts])
    kept = [slice(end - (cut.end - cut.first_scored), end) for cut, end in zip(cuts, ends, strict=True)]
    return joined([SequenceScores(*(None if field is None else field[part] for field in scores)) for part in kept])  # type: ignore[arg-type]
