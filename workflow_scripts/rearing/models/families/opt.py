"""OPT (Zhang et al. 2022)."""

from transformers import OPTConfig, OPTForCausalLM

from rearing.models.architectures import transformer_sizes
from rearing.models.settings import Architecture


def build(shape: Architecture, vocabulary: int, start_id: int, dropout: float) -> OPTForCausalLM:
    sizes = transformer_sizes(shape, vocabulary, start_id)
    # No padding id: OPT would freeze that row of its embeddings, which is an ordinary token here.
    return OPTForCausalLM(OPTConfig(**sizes, ffn_dim=4 * shape.width, dropout=dropout, pad_token_id=None))
