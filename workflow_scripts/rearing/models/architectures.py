"""Build an untrained network. Transformers are ordinary Hugging Face models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from rearing.models.families import FAMILIES
from rearing.models.families.lstm import LstmModel

if TYPE_CHECKING:
    from rearing.models.settings import Architecture

Network = Any  # LstmModel or transformers.PreTrainedModel


def build_network(shape: "Architecture", vocabulary: int, start_id: int, dropout: float) -> Network:
    return import_module(FAMILIES[shape.family].module).build(shape, vocabulary, start_id, dropout)


def final_states(network: Network, ids: Tensor) -> Tensor:
    """(batch, time, width): what the vocabulary projection reads."""
    if isinstance(network, LstmModel):
        return network(ids)
    return network.base_model(input_ids=ids, use_cache=False).last_hidden_state


def use_training_attention(network: Network, device: torch.device) -> None:
    """Causal attention with no mask, since training blocks have no padding.

    transformers' own may build a mask under torch.compile, which rules out the flash kernel. On a CPU, the fused
    kernel's backward pass takes longer than the rest of the step.
    """
    if not isinstance(network, LstmModel):
        from transformers import AttentionInterface

        name = f"causal_on_{device.type}"
        AttentionInterface.register(name, _fused_attention if device.type == "cuda" else _plain_attention)
        network.set_attn_implementation(name)


def _for_each_head(query: Tensor, shared: Tensor) -> Tensor:
    """In grouped-query attention, neighbouring heads share their keys and values."""
    group = query.shape[1] // shared.shape[1]
    return shared.repeat_interleave(group, 1) if group > 1 else shared


def _fused_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: None, scaling: float, dropout: float = 0, **_: Any
) -> tuple[Tensor, None]:
    key, value = _for_each_head(query, key), _for_each_head(query, value)
    mixed = torch.nn.functional.scaled_dot_product_attention(query, key, value, None, dropout, True, scale=scaling)
    return mixed.transpose(1, 2), None


def _plain_attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, mask: None, scaling: float, dropout: float = 0, **_: Any
) -> tuple[Tensor, None]:
    batch, heads, time, _width = query.shape
    query, key, value = (_for_each_head(query, part).flatten(0, 1) for part in (query, key, value))
    future = torch.full((time, time), -torch.inf, dtype=query.dtype).triu(1)
    weights = torch.baddbmm(future, query, key.mT, alpha=scaling).softmax(2)
    mixed = torch.nn.functional.dropout(weights, dropout) @ value
    return mixed.unflatten(0, (batch, heads)).transpose(1, 2), None
