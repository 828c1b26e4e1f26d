"""Open a Hugging Face folder in fp32. Its own code and pickled weights are loaded only on request."""

from pathlib import Path
from typing import Any

import transformers
from tokenizers import Tokenizer

from rearing.errors import RearingError, exhausted_memory
from rearing.io.files import read_json
from rearing.sources.hub import require_weights
from rearing.sources.settings import PretrainedModel

CONTEXT_NAMES = ("max_position_embeddings", "n_positions", "max_seq_len", "max_target_positions", "max_sequence_length")

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def open_pretrained(folder: Path, settings: PretrainedModel, auto_class: Any) -> tuple[Any, Any]:
    """The network and its tokenizer."""
    import torch

    name = settings.hub or folder
    require_weights(folder, settings)
    config = read_json(folder / "config.json")
    if (
        config.get("model_type") not in transformers.CONFIG_MAPPING
        and "auto_map" in config
        and not settings.trust_remote_code
    ):
        raise RearingError(
            f"{name} runs code of its own. If you trust it, pass --trust-remote-code or set trust_remote_code."
        )
    safe = any(folder.glob("*.safetensors"))
    trust = {"trust_remote_code": settings.trust_remote_code}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **trust)
        network, report = auto_class.from_pretrained(
            folder, dtype=torch.float32, use_safetensors=safe, output_loading_info=True, **trust
        )
    except Exception as error:  # transformers passes on whatever its many readers raise.
        if exhausted_memory(error):
            raise
        raise RearingError(f"Could not load {name}: {str(error).strip().splitlines()[0][:300]}") from error
    if missing := [key for key in report["missing_keys"] if "pooler" not in key]:
        raise RearingError(f"{name} lacks weights that this use needs, such as {missing[0]}.")
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise RearingError(f"{name} has no tokenizer that gives character offsets. Add a tokenizer.json.")
    return network.eval(), tokenizer


def plain_backend(folder: Path | None, tokenizer: Any) -> Tokenizer:
    """The tokenizer as it was saved, except that it neither pads nor cuts, and reads a special token in a text as text.

    transformers rebuilds many tokenizers from their vocabulary alone, and so loses a normalizer that lower-cases.
    """
    backend = rebuilt = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    if folder and (folder / "tokenizer.json").is_file():
        backend = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # tokenizer_config.json may add tokens, and a start token, that the file does not have.
        known = backend.get_vocab()
        added = sorted(rebuilt.get_added_tokens_decoder().items())
        backend.add_tokens([token for _, token in added if token.content not in known])
        if not backend.num_special_tokens_to_add(False) and rebuilt.num_special_tokens_to_add(False):
            backend.post_processor = rebuilt.post_processor
    backend.no_padding()
    backend.no_truncation()
    backend.encode_special_tokens = True
    return backend


def context_length(network: Any) -> int | None:
    limits = (getattr(network.config.get_text_config(decoder=True), name, None) for name in CONTEXT_NAMES)
    limit = next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)
    # RoBERTa's positions start after its padding index.
    embeddings = getattr(network.base_model, "embeddings", None)
    padding = getattr(getattr(embeddings, "position_embeddings", None), "padding_idx", None)
    return limit - padding - 1 if limit and padding is not None else limit
