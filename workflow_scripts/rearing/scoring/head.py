"""From hidden states to surprisals, without holding all the logits."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from rearing.models.cpu_kernels import PackedLinear
from rearing.models.interface import SequenceScores
from rearing.progress import Progress
from rearing.scoring.prefix_tree import PrefixTree

# On a CPU a slice of logits should stay in cache.
SLICE = {"cpu": 1024, "cuda": 32768}
ROWS_OF_LOGITS = 128


class Head:
    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        """`weight` is (vocabulary, width)."""
        self.weight, self.bias = weight.detach(), bias
        self.size = SLICE[weight.device.type]
        self.slices = [
            PackedLinear(weight[start : start + self.size], None if bias is None else bias[start : start + self.size])
            for start in range(0, len(weight), self.size)
        ]

    def _normalisers(self, states: Tensor, outside: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """The log-sum-exp of the logits: over the vocabulary, and over the part that `outside` does not mask."""
        whole, part = [], []
        for number, projection in enumerate(self.slices):
            logits = projection(states)
            if outside is not None:
                masked = logits.masked_fill(outside[number * self.size : (number + 1) * self.size], -math.inf)
                part.append(masked.logsumexp(1))
            peak = logits.amax(1)
            # torch's exp2 is three times as fast as its exp on AMD processors.
            whole.append(logits.sub_(peak[:, None]).mul_(1 / math.log(2)).exp2_().sum(1).log_().add_(peak))
        return torch.stack(whole).double().logsumexp(0), torch.stack(part).double().logsumexp(0) if part else None

    def read_out(
        self, tree: PrefixTree, batches: Iterable[tuple[np.ndarray, Tensor]], boundary: np.ndarray | None
    ) -> SequenceScores:
        return read_out([self], tree, ((nodes, states[None]) for nodes, states in batches), boundary)[0]


def read_out(
    heads: Sequence[Head], tree: PrefixTree, batches: Iterable[tuple[np.ndarray, Tensor]], boundary: np.ndarray | None
) -> list[SequenceScores]:
    """`batches` gives nodes with their (heads, nodes, width) states. A node's state scores its children's tokens."""
    device = heads[0].weight.device
    outside = None if boundary is None else ~fit_mask(boundary, len(heads[0].weight)).to(device)
    nats, boundary_nats = np.zeros((2, len(heads), len(tree.token)))
    progress = Progress("prefixes", len(tree.continued if boundary is None else tree.token))
    for nodes, all_states in batches:
        row_of = np.full(len(tree.token) + 1, -1)  # The last entry is the parent of first tokens.
        row_of[nodes] = np.arange(len(nodes))
        children = np.flatnonzero(row_of[tree.parent] >= 0)
        rows, tokens = (torch.from_numpy(a).to(device) for a in (row_of[tree.parent[children]], tree.token[children]))
        of_tokens, of_boundaries = [], []
        for head, states in zip(heads, all_states, strict=True):
            whole, part = head._normalisers(states, outside)
            logits = (states[rows] * head.weight[tokens]).sum(1) + (0 if head.bias is None else head.bias[tokens])
            of_tokens.append(whole[rows] - logits)
            of_boundaries += [] if part is None else [whole - part]
        nats[:, children] = torch.stack(of_tokens).cpu().numpy()
        if of_boundaries:
            boundary_nats[:, nodes] = torch.stack(of_boundaries).cpu().numpy()
        progress.update(len(nodes))
    return [
        SequenceScores(own[tree.node_of] / math.log(2), None if boundary is None else after[tree.node_of] / math.log(2))
        for own, after in zip(nats, boundary_nats, strict=True)
    ]


def fit_mask(mask: np.ndarray, size: int) -> Tensor:
    """A model's vocabulary may be padded past its tokenizer's."""
    return torch.from_numpy(np.pad(mask[:size], (0, max(size - len(mask), 0))))


def log_probabilities(logits: Tensor) -> Tensor:
    """Of (rows, vocabulary). log_softmax's running sum drops small terms, by an amount that differs among CPUs."""
    shifted = logits.to(torch.promote_types(logits.dtype, torch.float32)) - logits.amax(1, keepdim=True)
    return shifted.sub_(shifted.exp().sum(1, keepdim=True).log())


def read_logits(ids: Tensor, logits: Iterable[Tensor], boundary: np.ndarray | None, *, entropy: bool) -> SequenceScores:
    """Of one sequence, from its logits in slices of `ROWS_OF_LOGITS`."""
    parts = []
    for some, wanted in zip(logits, ids.roll(-1).split(ROWS_OF_LOGITS), strict=True):
        inside = None if boundary is None else fit_mask(boundary, some.shape[1]).to(some.device)
        log_p = log_probabilities(some)
        own = -log_p.gather(1, wanted[:, None])[:, 0]
        mass = own if inside is None else -log_p[:, inside].logsumexp(1)
        parts.append(torch.stack([own, mass, torch.special.entr(log_p.exp()).sum(1) if entropy else own]))
    bits, boundary_bits, entropies = torch.cat(parts, 1).cpu().double().numpy() / math.log(2)
    return SequenceScores(
        np.append(0.0, bits[:-1]),
        None if boundary is None else boundary_bits,
        np.append(np.nan, entropies[:-1]) if entropy else None,
    )
