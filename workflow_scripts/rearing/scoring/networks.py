"""Open any causal or masked model that transformers can run, and see that it is one."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from rearing.errors import RearingError, exhausted_memory
from rearing.io.files import read_json
from rearing.models.cpu_kernels import speed_up
from rearing.models.device import choose_device
from rearing.models.pretrained import open_pretrained
from rearing.progress import log
from rearing.scoring.masked import MaskedPredictor
from rearing.scoring.transformer import TransformerPredictor
from rearing.sources.hub import require_weights
from rearing.sources.settings import PretrainedModel

PROBE = [[5, 6, 7], [5, 6, 8]]
# On the probe, GPT-2's logits reach about 100, and pythia-70m's about 1,000.
LARGEST_FP32_LOGIT = 400
ROUNDING = 1e-4  # as a share of the largest logit


@torch.inference_mode()
def _probe(network: Any, name: object) -> Tensor:
    ids = torch.tensor(PROBE, device=network.device)
    try:
        return network(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False).logits[:, 1]
    except Exception as error:  # Each family raises its own.
        if exhausted_memory(error):
            raise
        cause = str(error).strip().partition("\n")[0][:300]
        raise RearingError(f"transformers cannot run {name} on text alone: {type(error).__name__}: {cause}") from error


def _differ(one: Tensor, other: Tensor) -> bool:
    return bool((one - other).abs().max() > ROUNDING * one.abs().max())


def is_masked(config: dict[str, Any]) -> bool:
    """By a model's config. A family such as RoBERTa has both kinds."""
    left_to_right = any(config.get(key) for key in ("is_decoder", "is_encoder_decoder", "causal"))
    kinds = " ".join(config.get("architectures") or ())
    has_both = config.get("model_type") in MODEL_FOR_MASKED_LM_MAPPING_NAMES and "CausalLM" not in kinds
    return "MaskedLM" in kinds or (has_both and not left_to_right)


def wrap_network(network: Any, batch_tokens: int | None) -> tuple[Any, int]:
    """One that the caller has loaded, and that stays as it is: its predictor, and its `known_ids`."""
    name = type(network).__name__
    if not hasattr(network, "config") or getattr(network, "get_output_embeddings", lambda: None)() is None:
        raise RearingError(
            f"This {name} has no head that predicts words. Load it with AutoModelForCausalLM or MaskedLM."
        )
    masked = is_masked(network.config.to_dict() | {"architectures": [name.replace("LMHeadModel", "CausalLM")]})
    logits = (_probe if masked else causal_logits)(network, name)
    return (MaskedPredictor if masked else TransformerPredictor)(network, batch_tokens), known_ids(network, logits)


def causal_logits(network: Any, name: object) -> Tensor:
    """An encoder loads as a causal model too, and then sees the very tokens that it is asked to predict."""
    if _differ(*(logits := _probe(network, name))):
        raise RearingError(f"{name} is not a causal language model: it looks at later tokens.")
    return logits


def known_ids(network: Any, logits: Tensor) -> int:
    """How many it can both read and predict."""
    return min(logits.shape[1], getattr(network.get_input_embeddings(), "num_embeddings", logits.shape[1]))


def open_network(
    folder: Path, settings: PretrainedModel, gpus: int | None, batch_tokens: int | None, *, packed: bool = True
) -> tuple[Any, Any, int]:
    """Its predictor, its tokenizer, and its `known_ids`."""
    name, device = settings.hub or folder, choose_device(gpus)
    require_weights(folder, settings)
    masked = is_masked(read_json(folder / "config.json"))
    network, tokenizer = open_pretrained(folder, settings, AutoModelForMaskedLM if masked else AutoModelForCausalLM)
    logits = (_probe if masked else causal_logits)(network.to(device), name)
    if logits.abs().max() > LARGEST_FP32_LOGIT:
        log.info("this model's logits are too large for fp32 to give 0.001 bits, so it is scored in fp64")
        network.double()
    vocabulary = known_ids(network, logits)
    predictor = (MaskedPredictor if masked else TransformerPredictor)(network, batch_tokens)
    if packed and device.type == "cpu" and network.dtype == torch.float32:
        try:
            speed_up(network if masked else network.base_model)
            unchanged = not _differ(logits, _probe(network, name))
        except (RearingError, RuntimeError):
            unchanged = False
        if not unchanged:
            log.info("the faster CPU kernels do not suit this model, so it is loaded again without them")
            del network, predictor
            return open_network(folder, settings, gpus, batch_tokens, packed=False)
    return predictor, tokenizer, vocabulary
