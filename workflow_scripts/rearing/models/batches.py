"""Blocks of a token stream, in an order that follows from the seed and the step alone."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rearing.errors import RearingError

STRETCH_SLACK = 4


def _order(blocks: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng([seed, epoch]).permutation(blocks)


def take_blocks(stream: np.ndarray, blocks: np.ndarray, length: int) -> Tensor:
    """(blocks, length + 1): the inputs and, one place on, their targets."""
    return torch.from_numpy(stream[(blocks[:, None] * length + np.arange(length + 1)) % len(stream)].astype(np.int64))


class ResidentStreams:
    """The streams of a stack, end to end on the device. Runs that share one share its copy."""

    def __init__(self, streams: Sequence[np.ndarray], length: int, vocabulary: int, device: torch.device) -> None:
        distinct, kind = {id(stream): stream for stream in streams}, "int16" if vocabulary <= 2**15 else "int32"
        self.tokens = torch.empty(sum(map(len, distinct.values())), dtype=getattr(torch, kind), device=device)
        starts, end = {}, 0
        for key, stream in distinct.items():
            starts[key], end = end, end + len(stream)
            self.tokens[starts[key] : end] = torch.from_numpy(np.array(stream, kind))
        self.starts = torch.tensor([starts[id(stream)] for stream in streams], device=device)[:, None, None]
        self.lengths = torch.tensor([len(stream) for stream in streams], device=device)[:, None, None]
        self.length, self.within = length, torch.arange(length + 1, device=device)

    def take(self, blocks: Tensor) -> Tensor:
        """Do as `take_blocks` does, for (runs, blocks)."""
        return self.tokens[self.starts + (blocks[:, :, None] * self.length + self.within) % self.lengths].long()


class BlockOrder:
    """The block at each of a run's `places`. An epoch's order is drawn when it is reached, unless some are timed."""

    def __init__(self, blocks: int, seed: int, timed: Sequence[Sequence[float]], length: int, places: int) -> None:
        self.blocks, self.seed = blocks, seed
        self.whole = timed_order(timed, blocks, length, places, seed) if len(timed) else None
        self._epoch, self._of_epoch = 0, _order(blocks, seed, 0)

    def at(self, first: int, count: int) -> np.ndarray:
        if self.whole is not None:
            return self.whole[first : first + count]
        parts, end = [], first + count
        while first < end:
            epoch, place = divmod(first, self.blocks)
            if epoch != self._epoch:
                self._epoch, self._of_epoch = epoch, _order(self.blocks, self.seed, epoch)
            parts.append(self._of_epoch[place : place + end - first])
            first += len(parts[-1])
        return np.concatenate(parts)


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
