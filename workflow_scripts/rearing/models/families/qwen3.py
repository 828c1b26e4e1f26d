"""Qwen3 (Yang et al. 2025): rotary positions, RMS norms, normed queries and keys, and a gated feed-forward layer."""

from typing import TYPE_CHECKING, Any

from rearing.models.families import transformer_sizes

if TYPE_CHECKING:
    from rearing.models.settings import Architecture

# Tuned on held-out loss, as is the choice of an output matrix of its own.
FEED_FORWARD_RATIO = 2
ROTARY_BASE = 1000.0
NORM_EPSILON = 1e-6


def config(shape: "Architecture", vocabulary: int, start_id: int, dropout: float) -> dict[str, Any]:
    """Give the settings of transformers' `Qwen3Config`."""
    return {
        **transformer_sizes(shape, vocabulary, start_id),
        "num_key_value_heads": shape.key_value_heads or shape.heads,
        "head_dim": shape.width // shape.heads,
        "intermediate_size": FEED_FORWARD_RATIO * shape.width,
        "rope_parameters": {"rope_type": "default", "rope_theta": ROTARY_BASE},
        "rms_norm_eps": NORM_EPSILON,
        "attention_dropout": dropout,
        "tie_word_embeddings": False,
    }


def build(shape: "Architecture", vocabulary: int, start_id: int, dropout: float) -> Any:
    """Build transformers' own network. Training uses `qwen3_stack`, which is tested against it."""
    from transformers import Qwen3Config, Qwen3ForCausalLM

    return Qwen3ForCausalLM(Qwen3Config(**config(shape, vocabulary, start_id, dropout)))
