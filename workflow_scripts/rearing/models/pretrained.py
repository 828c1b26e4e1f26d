"""Open a Hugging Face folder in fp32. Its own code and pickled weights are loaded only on request."""

from pathlib import Path
from typing import Any

import transformers
from tokenizers import Tokenizer

from rearing.config.models import PretrainedModel
from rearing.errors import RearingError, exhausted_memory
from rearing.io.files import read_json

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def open_pretrained(folder: Path, settings: PretrainedModel, auto_class: Any) -> tuple[Any, Any]:
    """The network and its tokenizer."""
    import torch

    name = settings.hub or folder
    if not (folder / "config.json").is_file():
        raise RearingError(f"{name} has no config.json, so it is not a model's folder.")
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
    if not safe and not settings.allow_pickle:
        raise RearingError(
            f"{name} has no safetensors. If you trust its pickled weights, pass --allow-pickle or set allow_pickle."
        )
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


def plain_backend(tokenizer: Any) -> Tokenizer:
    """A copy that neither pads nor cuts, and reads a special token in a user's text as text."""
    backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    backend.no_padding()
    backend.no_truncation()
    backend.encode_special_tokens = True
    return backend


def context_length(network: Any) -> int | None:
    limit = getattr(network.config, "max_position_embeddings", None)
    # RoBERTa's positions start after its padding index.
    padding = getattr(getattr(getattr(network, "embeddings", None), "position_embeddings", None), "padding_idx", None)
    return limit - padding - 1 if limit and padding is not None else limit
