"""Score networks where they train: all runs of a stack at once, and each distinct prefix once."""

from collections.abc import Iterator
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor

from rearing.models.device import without_tf32
from rearing.models.families.lstm import LstmModel
from rearing.models.families.qwen3_stack import Qwen3Stack
from rearing.models.interface import Sequences
from rearing.models.networks import Networks, OneNetwork
from rearing.scoring.head import Head, read_out
from rearing.scoring.prefix_tree import PrefixTree
from rearing.scoring.recurrent import LstmPredictor
from rearing.scoring.transformer import BATCH_TOKENS, ROW_WIDTH, TransformerPredictor

# On a GPU each run's read-out wants thousands of tokens at a time, so a stack takes up to this many batches at once.
MOST_BATCHES = 8


def stack_bits(networks: Networks, sequences: Sequences) -> np.ndarray:
    """Give `SequenceScores.bits` for each run."""
    if isinstance(networks, Qwen3Stack):
        return _all_at_once(networks, PrefixTree.of(sequences))
    assert isinstance(networks, OneNetwork)
    if isinstance(networks.network, LstmModel):
        return LstmPredictor(networks.network).predict(sequences).bits[None]
    with networks.reading_masks() as network:
        if not networks.is_own:
            from rearing.scoring.networks import LARGEST_FP32_LOGIT, causal_logits

            if causal_logits(network.eval(), "The model that was continued").abs().max() > LARGEST_FP32_LOGIT:
                network = deepcopy(network).double()
        return TransformerPredictor(network).predict(sequences).bits[None]


@torch.inference_mode()
@without_tf32()
def _all_at_once(networks: Qwen3Stack, tree: PrefixTree) -> np.ndarray:
    heads = [Head(weight) for weight in networks.weights[networks.output]]
    batches = _states(networks, tree) if len(tree.continued) else ()
    return np.stack([scores.bits for scores in read_out(heads, tree, batches, None)])


def _states(networks: Qwen3Stack, tree: PrefixTree) -> Iterator[tuple[np.ndarray, Tensor]]:
    runs, device = len(output := networks.weights[networks.output]), output.device
    rows, fresh = tree.pack(tree.continued, ROW_WIDTH)
    size = max(BATCH_TOKENS[device.type] * min(runs, MOST_BATCHES) // (runs * rows.shape[1]), 1)
    for start in range(0, len(rows), size):
        some, first = rows[start : start + size], fresh[start : start + size]
        *inputs, kept = (torch.from_numpy(array).to(device) for array in (*tree.inputs(some), first))
        yield some[first], networks.tree_states(*inputs)[:, kept]
