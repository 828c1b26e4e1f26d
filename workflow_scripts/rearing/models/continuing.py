"""Open a trained model, to go on training it."""

from pathlib import Path

import numpy as np
import torch

from rearing.errors import RearingError
from rearing.io.stored import CARD, read_card
from rearing.models.architectures import Network, final_states
from rearing.models.network_files import read_weights
from rearing.models.settings import Architecture
from rearing.sources.hub import locate, read_receipt

AGREEMENT = 1e-3  # as a share of the largest logit


def open_to_continue(start: Path, shape: Architecture, dropout: float) -> dict[str, np.ndarray] | Network:
    """Give a `Stack` its `start`, from the folder of a model that was trained here or from a fetched one's receipt."""
    if (start / CARD).exists() and "pretrained" not in read_card(start):
        return read_weights(start)
    return _pretrained(start, shape.context, dropout)


def _pretrained(start: Path, context: int, dropout: float) -> Network:
    """It keeps its own attention, which may have a window."""
    from transformers import AutoModelForCausalLM

    from rearing.models.pretrained import context_length, open_pretrained
    from rearing.sources.settings import PretrainedModel

    settings = PretrainedModel(folder=start) if start.is_dir() else read_receipt(start)
    name, (network, _) = (
        settings.hub or settings.folder,
        open_pretrained(locate(settings), settings, AutoModelForCausalLM),
    )
    if (limit := context_length(network)) and context > limit:
        raise RearingError(f"{name} has a context of {limit} tokens, so it cannot be continued with one of {context}.")
    with torch.no_grad():
        ids = torch.tensor([[5, 6, 7], [5, 6, 8]])
        logits = network(input_ids=ids, use_cache=False).logits
        ours = final_states(network, ids) @ network.get_output_embeddings().weight.T
        gaps = [ours - logits if ours.shape == logits.shape else logits, logits[0, 1] - logits[1, 1]]
    if any(gap.abs().max() > AGREEMENT * logits.abs().max() for gap in gaps):
        raise RearingError(
            f"{name} cannot be continued here. It must be causal, and its logits a plain product of its last states "
            "and one matrix, with no bias, scale or cap."
        )
    for module in network.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = dropout
        for key in ("dropout", "attention_dropout"):
            if isinstance(getattr(module, key, None), float):
                setattr(module, key, dropout)
    return network
