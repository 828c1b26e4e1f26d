"""OPT (Zhang et al. 2022)."""

from typing import TYPE_CHECKING

from transformers import OPTConfig, OPTForCausalLM

from rearing.models.families import transformer_sizes

if TYPE_CHECKING:
    from rearing.models.settings import Architecture


def build(shape: "Architecture", vocabulary: int, start_id: int, dropout: float) -> OPTForCausalLM:
    sizes = transformer_sizes(shape, vocabulary, start_id)
    # No padding id: OPT would freeze that row of its embeddings, which is an ordinary token here.
    return OPTForCausalLM(OPTConfig(**sizes, ffn_dim=4 * shape.width, dropout=dropout, pad_token_id=None))
