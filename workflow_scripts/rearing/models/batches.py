"""Blocks of a token stream, in an order that follows from the seed and the step alone."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from rearing.errors import RearingError

STRETCH_SLACK = 4


@lru_cache(maxsize=2)
def _order(blocks: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(blocks)


def take_blocks(stream: np.ndarray, blocks: np.ndarray, length: int) -> Tensor:
    """(blocks, length + 1): the inputs and, one place on, their targets."""
    return torch.from_numpy(stream[(blocks[:, None] * length + np.arange(length + 1)) % len(stream)].astype(np.int64))


def training_batch(stream: np.ndarray, blocks: int, length: int, size: int, seed: int, step: int) -> Tensor:
    places = (divmod(place, blocks) for place in range(step * size, (step + 1) * size))
    return take_blocks(stream, np.array([_order(blocks, seed, epoch)[place] for epoch, place in places]), length)


def timed_order(timed: Sequence[Sequence[float]], blocks: int, length: int, places: int, seed: int) -> np.ndarray:
    """The block at each place of training, where some sentences must be seen in a stretch of it.

    Each showing of their blocks changes places with a block in that stretch. All others stay where the seed put them.
    """
    order = np.concatenate([_order(blocks, seed, epoch) for epoch in range(-(-places // blocks))])[:places]
    stretch_of: dict[int, tuple[float, ...]] = {}
    for first, last, *stretch in timed:  # A block's last target is the next one's first input.
        touched = range(max(int(first) - 1, 0) // length, int(last) // length + 1)
        stretch_of |= {block % blocks: tuple(stretch) for block in touched}
    settled = np.zeros(places, bool)
    for start, end in sorted(set(stretch_of.values()), key=lambda stretch: (stretch[1] - stretch[0], stretch)):
        now = np.flatnonzero(np.isin(order, [block for block, own in stretch_of.items() if own == (start, end)]))
        # Blocks are whole, so the stretch may reach a few of them beyond its share.
        free = np.flatnonzero(~settled)
        free = free[(free >= int(start * places) - STRETCH_SLACK) & (free < end * places + STRETCH_SLACK)]
        inside = free[(free >= start * places) & (free < end * places)]
        if len(now) > len(free := inside if len(now) <= len(inside) else free):
            raise RearingError(
                f"The sentences added during {[start, end]} fill {len(now):,} blocks, and that stretch of training has "
                f"{len(free):,}. Widen `during`, or add fewer."
            )
        wanted = free[((np.arange(len(now)) + 0.5) * len(free) / max(len(now), 1)).astype(int)]
        leaving, arriving = np.setdiff1d(now, wanted), np.setdiff1d(wanted, now)
        order[leaving], order[arriving] = order[arriving], order[leaving]
        settled[wanted] = True
    return order


def heldout_blocks(stream: np.ndarray, length: int, tokens: int) -> Tensor:
    """Up to `tokens` tokens, in blocks spread evenly over the stream."""
    length = min(length, len(stream) - 1)
    blocks = (len(stream) - 1) // length
    return take_blocks(stream, np.linspace(0, blocks - 1, min(blocks, max(tokens // length, 1))).astype(int), length)
