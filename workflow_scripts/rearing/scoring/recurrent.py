"""Score with an LSTM: the prefix tree is run one depth at a time, each node from its parent's state."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from rearing.models.device import without_tf32
from rearing.models.families.lstm import LstmModel
from rearing.models.interface import Sequences, SequenceScores, joined
from rearing.scoring.head import ROWS_OF_LOGITS, Head, read_logits
from rearing.scoring.prefix_tree import PrefixTree

BATCH_TOKENS = 2048


class LstmPredictor:
    def __init__(self, network: LstmModel, batch_tokens: int | None = None) -> None:
        self.network = network.eval()
        self.batch_tokens = batch_tokens or BATCH_TOKENS
        self.head = Head(network.embedding.weight)

    @torch.inference_mode()
    @without_tf32()
    def predict(self, sequences: Sequence[Sequence[int]], boundary: np.ndarray | None = None) -> SequenceScores:
        tree = PrefixTree.of(sequences)
        nodes = tree.continued if boundary is None else np.arange(len(tree.token))
        return self.head.read_out(tree, self._states(tree, nodes), boundary)

    def _logits(self, sequence: Sequence[int]) -> tuple[Tensor, Iterator[Tensor]]:
        """The ids, and their logits in slices."""
        weight = self.network.embedding.weight
        ids = torch.tensor(sequence, device=weight.device)
        return ids, (some @ weight.T for some in self.network(ids[None])[0].split(ROWS_OF_LOGITS))

    @torch.inference_mode()
    @without_tf32()
    def predict_plainly(
        self, sequences: Sequences, boundary: np.ndarray | None = None, *, entropy: bool = False
    ) -> SequenceScores:
        return joined([read_logits(*self._logits(sequence), boundary, entropy=entropy) for sequence in sequences])

    @torch.inference_mode()
    @without_tf32()
    def next_bits(self, sequence: Sequence[int]) -> np.ndarray:
        *_, logits = self._logits(sequence)[1]
        return -logits[-1].double().log_softmax(0).cpu().numpy() / math.log(2)

    def _states(self, tree: PrefixTree, nodes: np.ndarray) -> Iterator[tuple[np.ndarray, Tensor]]:
        embedding, lstm = self.network.embedding, self.network.lstm
        above = np.array([-1])
        # (hidden and cell, layers, nodes, width)
        memory = embedding.weight.new_zeros(2, lstm.num_layers, 1, lstm.hidden_size)
        for depth in range(int(tree.depth[nodes].max(initial=-1)) + 1):
            level, parts = nodes[tree.depth[nodes] == depth], []
            for start in range(0, len(level), self.batch_tokens):
                some = level[start : start + self.batch_tokens]
                parents = torch.from_numpy(np.searchsorted(above, tree.parent[some])).to(memory.device)
                inputs = embedding(torch.from_numpy(tree.token[some]).to(memory.device))[:, None]
                output, after = lstm(inputs, tuple(memory[:, :, parents].contiguous()))
                parts.append(torch.stack(after))
                yield some, output[:, 0]
            above, memory = level, torch.cat(parts, dim=2)
