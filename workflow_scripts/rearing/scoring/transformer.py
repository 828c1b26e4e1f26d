"""Score with a Hugging Face causal model: each distinct prefix once, or the plain way if the model cannot do that."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.errors import exhausted_memory, if_out_of_memory
from rearing.models.interface import SequenceScores
from rearing.progress import Progress, log
from rearing.scoring.head import Head, fit_mask
from rearing.scoring.prefix_tree import PrefixTree

BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
# A wider row repeats fewer ancestors, and spends more on attention.
ROW_WIDTH = 128
AGREEMENT_BITS = 1e-3
Sequences = Sequence[Sequence[int]]


class TransformerPredictor:
    def __init__(self, network: Any, batch_tokens: int | None = None) -> None:
        self.network = network.eval()
        self.batch_tokens = batch_tokens or BATCH_TOKENS[network.device.type]
        output = network.get_output_embeddings()
        self.head = Head(output.weight, getattr(output, "bias", None))
        self.shares_prefixes = True
        self._checked_length = 0

    def predict(self, sequences: Sequences, boundary: np.ndarray | None = None) -> SequenceScores:
        while self.batch_tokens > ROW_WIDTH:
            try:
                return self._predict(sequences, boundary)
            except RuntimeError as error:
                if not exhausted_memory(error):
                    raise
            self.batch_tokens //= 2
            log.info("out of memory; trying again with batches of %d tokens", self.batch_tokens)
        with if_out_of_memory("Even the smallest batch is too much: this model needs a device with more."):
            return self._predict(sequences, boundary)

    @torch.inference_mode()
    def _predict(self, sequences: Sequences, boundary: np.ndarray | None) -> SequenceScores:
        longest = max(sequences, key=len)
        # A tree mask would replace the model's own window, so it serves only while sentences fit in that.
        window = getattr(self.network.config, "sliding_window", None) or math.inf
        if self.shares_prefixes and len(longest) <= window:
            try:
                scores = self._by_tree(sequences, boundary)
                if len(longest) <= self._checked_length or self._agrees(sequences, scores.bits):
                    return scores
                cause = "its scores differ from a plain pass"
            except (RuntimeError, ValueError, TypeError, IndexError, AttributeError) as error:
                if exhausted_memory(error):
                    raise
                cause = str(error).partition("\n")[0]
            log.info("this model cannot share prefixes (%s), so it is scored the plain way", cause)
            self.shares_prefixes = False
        return self._plainly(sequences, boundary)

    def _agrees(self, sequences: Sequences, bits: np.ndarray) -> bool:
        """Compare the longest sequence, and three that the tree puts far into its rows, with a plain pass."""
        lengths = np.array([len(sequence) for sequence in sequences])
        ends = np.cumsum(lengths)
        ranked = sorted(range(len(sequences)), key=lambda index: list(sequences[index]))
        chosen = list({int(lengths.argmax()), *(ranked[(len(ranked) - 1) * third // 3] for third in (1, 2, 3))})
        plain = self._plainly([sequences[index] for index in chosen], None).bits
        shared = np.concatenate([bits[ends[index] - lengths[index] : ends[index]] for index in chosen])
        if not np.allclose(shared, plain, rtol=0, atol=AGREEMENT_BITS):
            return False
        # A call too small to fill a row says nothing of larger ones.
        if len(set(map(tuple, sequences))) >= ROW_WIDTH:
            self._checked_length = int(lengths.max())
        return True

    def _by_tree(self, sequences: Sequences, boundary: np.ndarray | None) -> SequenceScores:
        tree = PrefixTree.of(sequences)
        nodes = tree.continued if boundary is None else np.arange(len(tree.token))
        return self.head.read_out(tree, self._states(tree, nodes) if len(nodes) else (), boundary)

    def _states(self, tree: PrefixTree, nodes: np.ndarray) -> Iterator[tuple[np.ndarray, Tensor]]:
        rows, fresh = tree.pack(nodes, min(ROW_WIDTH, self.batch_tokens))
        size = max(self.batch_tokens // rows.shape[1], 1)
        for start in range(0, len(rows), size):
            some, first = rows[start : start + size], fresh[start : start + size]
            ids, positions, visible, kept = (
                torch.from_numpy(array).to(self.network.device)
                for array in (tree.token[some], tree.depth[some] * (some >= 0), tree.visible(some), first)
            )
            mask = torch.where(visible, 0.0, torch.finfo(torch.float32).min)[:, None].to(self.network.dtype)
            output = self.network.base_model(
                input_ids=ids, position_ids=positions, attention_mask=mask, use_cache=False
            )
            yield some[first], output.last_hidden_state[kept]

    def _plainly(self, sequences: Sequences, boundary: np.ndarray | None) -> SequenceScores:
        """Whole passes over sequences of like length. Padding comes last, where a causal model cannot see it."""
        order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
        bits, boundary_bits = ([np.empty(0)] * len(sequences) for _ in range(2))
        progress = Progress("sentences", len(order))
        while progress.n < len(order):
            width = len(sequences[order[progress.n]])
            batch = order[progress.n : progress.n + max(self.batch_tokens // width, 1)]
            padded = [[*sequences[index], *[0] * (width - len(sequences[index]))] for index in batch]
            ids = torch.tensor(padded, device=self.network.device)
            output = self.network(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False)
            logits = output.logits
            normaliser = logits.logsumexp(2)
            following = (normaliser[:, :-1] - logits[:, :-1].gather(2, ids[:, 1:, None])[..., 0]).cpu().numpy()
            if boundary is not None:
                inside = fit_mask(boundary, logits.shape[2]).to(logits.device)
                mass = (normaliser - logits[..., inside].logsumexp(2)).cpu().numpy()
            for row, index in enumerate(batch):
                length = len(sequences[index])
                bits[index] = np.append(0.0, following[row, : length - 1]) / math.log(2)
                if boundary is not None:
                    boundary_bits[index] = mass[row, :length].astype(float) / math.log(2)
            progress.update(len(batch))
        return SequenceScores(np.concatenate(bits), None if boundary is None else np.concatenate(boundary_bits))
