"""GPT-2 (Radford et al. 2019)."""

from typing import TYPE_CHECKING

from transformers import GPT2Config, GPT2LMHeadModel

from rearing.models.families import transformer_sizes

if TYPE_CHECKING:
    from rearing.models.settings import Architecture


def build(shape: "Architecture", vocabulary: int, start_id: int, dropout: float) -> GPT2LMHeadModel:
    sizes = transformer_sizes(shape, vocabulary, start_id)
    dropouts = dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), dropout)
    # GPT-2's own activation, in one fused kernel.
    return GPT2LMHeadModel(GPT2Config(**sizes, **dropouts, activation_function="gelu_pytorch_tanh"))
