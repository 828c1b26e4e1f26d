"""The families of network. A new one is a module here with a function `build`, and an entry in `FAMILIES`."""

from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from rearing.models.settings import Architecture


class Family(NamedTuple):
    module: str  # by name, so that reading a config imports no torch
    matrices_per_layer: int  # in squares of the width, for estimates of size
    is_transformer: bool = True
    is_rotary: bool = False
    ties_embeddings: bool = True


FAMILIES = {
    "gpt2": Family("rearing.models.families.gpt2", 12),
    "opt": Family("rearing.models.families.opt", 12),
    "qwen3": Family("rearing.models.families.qwen3", 10, is_rotary=True, ties_embeddings=False),
    "lstm": Family("rearing.models.families.lstm", 8, is_transformer=False),
}


def transformer_sizes(shape: "Architecture", vocabulary: int, start_id: int) -> dict[str, int]:
    """Give the sizes in the names that each of transformers' configs understands."""
    return {
        "vocab_size": vocabulary,
        "bos_token_id": start_id,
        "eos_token_id": start_id,
        "num_hidden_layers": shape.layers,
        "num_attention_heads": shape.heads,
        "hidden_size": shape.width,
        "max_position_embeddings": shape.context,
    }
