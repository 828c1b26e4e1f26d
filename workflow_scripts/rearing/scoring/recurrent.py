"""Score with an LSTM: the prefix tree is run one depth at a time, each node from its parent's state."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from rearing.models.device import without_tf32
from rearing.models.families.lstm import LstmModel
from rearing.models.interface import SequenceScores
from rearing.scoring.head import Head
from rearing.scoring.prefix_tree import PrefixTree

BATCH_TOKENS = 2048


class LstmPredictor:
    def __init__(self, network: LstmModel, batch_tokens: int | None = None) -> None:
        self.network = network.eval()
        self.batch_tokens = batch_tokens or BATCH_TOKENS
        self.head = Head(network.embedding.weight)

    @torch.inference_mode()
    def predict(self, sequences: Sequence[Sequence[int]], boundary: np.ndarray | None = None) -> SequenceScores:
        tree = PrefixTree.of(sequences)
        nodes = tree.continued if boundary is None else np.arange(len(tree.token))
        with without_tf32():
            return self.head.read_out(tree, self._states(tree, nodes), boundary)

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
