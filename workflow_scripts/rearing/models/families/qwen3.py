"""Qwen3 (Yang et al. 2025): rotary positions, RMS norms, normed queries and keys, and a gated feed-forward layer."""

from transformers import Qwen3Config, Qwen3ForCausalLM

from rearing.models.architectures import transformer_sizes
from rearing.models.settings import Architecture

# Tuned on held-out loss, as is the choice of an output matrix of its own.
FEED_FORWARD_RATIO = 2
ROTARY_BASE = 1000.0


def build(shape: Architecture, vocabulary: int, start_id: int, dropout: float) -> Qwen3ForCausalLM:
    config = Qwen3Config(
        **transformer_sizes(shape, vocabulary, start_id),
        num_key_value_heads=shape.key_value_heads or shape.heads,
        head_dim=shape.width // shape.heads,
        intermediate_size=FEED_FORWARD_RATIO * shape.width,
        rope_parameters={"rope_type": "default", "rope_theta": ROTARY_BASE},
        attention_dropout=dropout,
        tie_word_embeddings=False,
    )
    return Qwen3ForCausalLM(config)
