"""Score with a Hugging Face causal model: each distinct prefix once, or the plain way if the model cannot do that."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from rearing.errors import exhausted_memory, if_out_of_memory
from rearing.models.device import without_tf32
from rearing.models.interface import Sequences, SequenceScores, Unscorable, joined
from rearing.progress import Progress, log
from rearing.scoring.head import ROWS_OF_LOGITS, Head, read_logits
from rearing.scoring.prefix_tree import PrefixTree

BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
# A wider row repeats fewer ancestors, and spends more on attention.
ROW_WIDTH = 128
AGREEMENT_BITS = 1e-3
SAMPLED_SEQUENCES = 3
WINDOWS = ("sliding_window", "attention_chunk_size", "attention_window_size", "keep_window_size")


class TransformerPredictor:
    def __init__(self, network: Any, batch_tokens: int | None = None) -> None:
        self.network = network.eval()
        self.batch_tokens = batch_tokens or BATCH_TOKENS[network.device.type]
        output = network.get_output_embeddings()
        self.shares_prefixes = isinstance(output, torch.nn.Linear)
        if self.shares_prefixes:
            self.head = Head(output.weight, output.bias)
        # The greatest length, reach and place that were seen to be right.
        self._checked: tuple[int, ...] = (0, 0, 0)
        self._pads_safely = True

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
    @without_tf32()
    def _predict(self, sequences: Sequences, boundary: np.ndarray | None) -> SequenceScores:
        if self.shares_prefixes and self._fits_the_window(max(map(len, sequences))):
            try:
                tree = PrefixTree.of(sequences)
                nodes = tree.continued if boundary is None else np.arange(len(tree.token))
                strain = np.zeros((2, len(tree.token)), int)
                scores = self.head.read_out(tree, self._states(tree, nodes, strain) if len(nodes) else (), boundary)
                if self._agrees(sequences, scores.bits, strain[:, tree.node_of]):
                    return scores
                cause = "its scores differ from a plain pass"
            except Exception as error:  # Each family raises its own.
                if exhausted_memory(error) or isinstance(error, Unscorable):
                    raise
                cause = str(error).partition("\n")[0]
            log.info("this model cannot share prefixes (%s), so it is scored the plain way", cause)
            self.shares_prefixes = False
        return self._plainly(sequences, boundary)

    @torch.inference_mode()
    @without_tf32()
    def predict_plainly(
        self, sequences: Sequences, boundary: np.ndarray | None = None, *, entropy: bool = False
    ) -> SequenceScores:
        with if_out_of_memory("Lower `batch_tokens`, or score shorter texts."):
            return self._plainly(sequences, boundary, entropy=entropy)

    @torch.inference_mode()
    @without_tf32()
    def next_bits(self, sequence: Sequence[int]) -> np.ndarray:
        return -self._logits([sequence], [0])[1][0, -1].double().log_softmax(0).cpu().numpy() / math.log(2)

    def _fits_the_window(self, longest: int) -> bool:
        """A tree mask replaces most models' windows. GPT-Neo keeps its own, and counts it in places of a row."""
        config = self.network.config.get_text_config(decoder=True)
        needed = dict.fromkeys(WINDOWS, longest) | {"window_size": max(ROW_WIDTH, 2 * longest)}
        windows = {name: window for name in needed if isinstance(window := getattr(config, name, None), int)}
        return all(window <= 0 or needed[name] <= window for name, window in windows.items())

    def _agrees(self, sequences: Sequences, bits: np.ndarray, strain: np.ndarray) -> bool:
        """Hold against a plain pass the longest sequence, those that packing has moved most, and a seeded sample.

        `strain` gives for each id how far back in its row its sequence starts, and its own place in the row.
        """
        lengths = np.fromiter(map(len, sequences), int)
        starts = np.cumsum(lengths) - lengths
        strain[:, starts + lengths - 1] = 0  # A sequence's last state scores none of its tokens.
        measures = [lengths, *np.maximum.reduceat(strain, starts, axis=1)]
        extremes = tuple(int(measure.max()) for measure in measures)
        if all(now <= before for now, before in zip(extremes, self._checked, strict=True)):
            return True
        sample = np.random.default_rng(0).integers(len(sequences), size=SAMPLED_SEQUENCES)
        chosen = sorted({*(int(measure.argmax()) for measure in measures), *sample.tolist()})
        try:
            plain = self._plainly([sequences[index] for index in chosen], None, check=False).bits
        except Unscorable as error:
            raise Unscorable(chosen[error.index], str(error)) from error
        shared = np.concatenate([bits[starts[index] : starts[index] + lengths[index]] for index in chosen])
        if not np.allclose(shared, plain, rtol=0, atol=AGREEMENT_BITS):
            return False
        # A call too small to fill a row says little of larger ones.
        if len(set(map(tuple, sequences))) >= ROW_WIDTH:
            self._checked = tuple(map(max, extremes, self._checked))
        return True

    def _states(self, tree: PrefixTree, nodes: np.ndarray, strain: np.ndarray) -> Iterator[tuple[np.ndarray, Tensor]]:
        """Fills `strain` for each node."""
        rows, fresh = tree.pack(nodes, min(ROW_WIDTH, self.batch_tokens))
        size = max(self.batch_tokens // rows.shape[1], 1)
        for start in range(0, len(rows), size):
            some, first = rows[start : start + size], fresh[start : start + size]
            inputs, place = tree.inputs(some), first.nonzero()[1]
            strain[:, some[first]] = place - inputs[2].argmax(2)[first], place
            ids, positions, visible, kept = (
                torch.from_numpy(array).to(self.network.device) for array in (*inputs, first)
            )
            mask = torch.where(visible, 0.0, torch.finfo(torch.float32).min)[:, None].to(self.network.dtype)
            output = self.network.base_model(
                input_ids=ids, position_ids=positions, attention_mask=mask, use_cache=False
            )
            yield some[first], output.last_hidden_state[kept]

    def _logits(self, sequences: Sequences, batch: list[int]) -> tuple[Tensor, Tensor]:
        """The ids, and their logits. Padding comes last, where a causal model cannot see it."""
        width = len(sequences[batch[0]])
        padded = [[*sequences[index], *[0] * (width - len(sequences[index]))] for index in batch]
        ids = torch.tensor(padded, device=self.network.device)
        try:
            return ids, self.network(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False).logits
        except Exception as error:  # Each family raises its own.
            if exhausted_memory(error):
                raise
            cause = str(error).strip().partition("\n")[0][:200]
            raise Unscorable(
                batch[0], f"the model fails on its {width} tokens ({type(error).__name__}: {cause})"
            ) from error

    def _plainly(
        self, sequences: Sequences, boundary: np.ndarray | None, *, check: bool = True, entropy: bool = False
    ) -> SequenceScores:
        """Whole passes over sequences of like length."""
        order = sorted(range(len(sequences)), key=lambda index: -len(sequences[index]))
        found = {}
        progress = Progress("sentences", len(order))
        while progress.n < len(order):
            size = self.batch_tokens // len(sequences[order[progress.n]]) if self._pads_safely else 1
            batch = order[progress.n : progress.n + max(size, 1)]
            ids, logits = self._logits(sequences, batch)
            # Some positional schemes change with the batch's width. The most padded sequence would show it.
            if check and (length := len(sequences[batch[-1]])) < ids.shape[1]:
                both = torch.stack([logits[-1, : length - 1], self._logits(sequences, batch[-1:])[1][0, :-1]])
                padded, alone = both.log_softmax(2)[:, range(length - 1), ids[-1, 1:length]] / math.log(2)
                if not torch.allclose(padded, alone, rtol=0, atol=AGREEMENT_BITS / 2):
                    log.info("padding changes this model's scores, so each sentence is scored alone")
                    self._pads_safely = False
                    return self._plainly(sequences, boundary, entropy=entropy)
            for row, index in enumerate(batch):
                length = len(sequences[index])
                slices = logits[row, :length].split(ROWS_OF_LOGITS)
                found[index] = read_logits(ids[row, :length], slices, boundary, entropy=entropy)
            progress.update(len(batch))
        return joined([found[index] for index in range(len(sequences))])
